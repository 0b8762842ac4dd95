"""The back end for Linux. It adds to `posix`: watching a program through /proc, core pinning, and the sandbox."""
