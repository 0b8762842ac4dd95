import os
import time

for _ in range(200):
    if os.fork() == 0:
        while time.process_time() < 0.05:
            pass
        os._exit(0)
    os.wait()
print("answer 1 2")
