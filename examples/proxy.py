import sys, zmq

context = zmq.Context()
ticks_in, ticks_out = context.socket(zmq.XSUB), context.socket(zmq.XPUB)
ticks_in.sndhwm = 0  # or subscriptions past the first 1,000 are lost
ticks_out.xpub_nodrop = 1  # for recordings; live, a stalled daemon would hold up the others
ticks_in.bind(sys.argv[1])
ticks_out.bind(sys.argv[2])
zmq.proxy(ticks_in, ticks_out)
