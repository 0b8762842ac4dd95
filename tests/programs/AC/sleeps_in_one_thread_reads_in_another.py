import sys
import threading
import time

reader = threading.Thread(target=sys.stdin.read)
reader.start()
for _ in range(2):
    print("compare 1 2", flush=True)
    time.sleep(0.6)
print("answer 1 2", flush=True)
