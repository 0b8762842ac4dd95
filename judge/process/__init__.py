"""Runs a program under limits and reports how it ended. Knows no problem and no verdict.

All of it runs in a worker process, which owns its timers, CPU affinity and children:

- `child` starts a program as the worker's own child, and ends it with everything it started.
- `talk` moves the bytes. It blocks in `read`, which is as fast as a pipe gets, and `alarm` breaks that
  read 50 times a second so that `watchdog` can look at the program's usage and at what it waits for.
- `linux` is the one probe. Without it there is no /proc and no adoption, and fewer protections.
"""
