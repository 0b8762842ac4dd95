import os

os.write(1, b"\xef\xbb\xbf\r\n  ?\t1  2 \r\nCompare 2 1\r\n! 1 2")
