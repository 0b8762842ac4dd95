"""The back end for any POSIX system. It measures a program only when the program ends. `linux` builds on it."""
