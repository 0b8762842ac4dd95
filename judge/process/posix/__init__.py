"""The back end for any POSIX system. `linux` builds on it."""
