import json, sys, zmq

bus = zmq.Context().socket(zmq.SUB)
bus.subscribe("est.ou.")
bus.subscribe("status ")
bus.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")
while True:
    message = json.loads(bus.recv_string().split(" ", 1)[1])
    if "uptime" in message:
        print("daemon:", message["ticks"], "ticks")
    elif message.get("verdict") == "reverting":
        print(message["series"], "half-life", message["params"]["half_life"]["value"], message["unit"])
