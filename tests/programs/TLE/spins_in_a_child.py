import os
import time

if os.fork():
    os.wait()
else:
    while time.process_time() < 20:
        pass
print("answer 1 2")
