import json, random, sys, zmq

feed = zmq.Context().socket(zmq.XPUB)
feed.bind(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5555")
while feed.recv() != b"\x01tick.":  # wait for the daemon, or the first ticks are lost
    pass
price = 100.0
for seq in range(900):
    price += 0.2 * (100 - price) + random.gauss(0, 0.05)
    feed.send_string("tick.DEMO " + json.dumps({"time": 1767261600 + seq, "price": price, "seq": seq}))
feed.context.destroy(linger=5000)
