import os
import signal

os.write(1, b"compare 1")
os.kill(os.getpid(), signal.SIGSEGV)
