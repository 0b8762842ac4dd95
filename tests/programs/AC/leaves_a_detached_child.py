import os
import time

if os.fork() == 0:
    os.setsid()
    time.sleep(60)
else:
    time.sleep(0.05)
    print("answer 1 2")
