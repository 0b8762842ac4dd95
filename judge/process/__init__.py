"""Runs a program under limits and reports how it ended. It knows nothing about problems or verdicts.

Programs are started by a worker process, because timers, CPU affinity and children belong to a whole process.

- `talk` and `relay` are the two I/O loops: a program with the judge, and a program with an outside interactor.
- A timer wakes the loop 50 times a second. On each such tick, `watchdog` checks the program's limits.
  `backstop` ends a game that passes none of them and still goes on.
- All that differs between operating systems is behind three abstract classes: `System` (in `interface`), and the
  `Child` and `Pipes` that it makes. A back end, such as `linux` or `posix`, implements them, and `system` picks one.
  Its `Host` knows the rest: how files are named and locked, how commands are quoted, and what toolchains need.

No module in this folder itself may import anything that only some systems have.
"""
