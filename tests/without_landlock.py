"""Runs a command where the newer system calls fail with ERRNO, and root has only a container's capabilities.

Usage: without_landlock.py ERRNO COMMAND...
"""

import ctypes
import os
import struct
import sys

FIRST_CALL_AFTER_LINUX_4, LANDLOCK_CALLS = 424, 444
SYS_PTRACE, SYS_ADMIN, SYS_NICE, SYS_RESOURCE = 19, 21, 23, 24
PR_SET_SECCOMP, PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS = 22, 24, 38

error, *command = sys.argv[1:]
steps = [
    (0x20, 0, 0, 0),  # Load the call's number.
    (0x35, 0, 1, LANDLOCK_CALLS),
    (0x06, 0, 0, 0x5_0000 | int(error)),
    (0x35, 0, 1, FIRST_CALL_AFTER_LINUX_4),
    (0x06, 0, 0, 0x5_0000 | 38),  # ENOSYS
    (0x06, 0, 0, 0x7FFF_0000),  # Allow it.
]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
for capability in (SYS_PTRACE, SYS_ADMIN, SYS_NICE, SYS_RESOURCE):
    prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)
assert prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert prctl(PR_SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(program)), 0, 0) == 0
os.execvp(command[0], command)
