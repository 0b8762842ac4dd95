import signal
import sys

signal.signal(signal.SIGALRM, lambda *_: print("answer 1 2", flush=True))
signal.setitimer(signal.ITIMER_REAL, 0.4)
sys.stdin.read()
