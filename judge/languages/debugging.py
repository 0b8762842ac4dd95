"""What `judge debug` needs to know about a language. The defaults are for one that compiles to machine code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Debugging:
    flags: tuple[str, ...] = ()  # for the compiler, in place of its -O options
    debuggers: tuple[str, ...] = ("gdb", "lldb")  # those that run on the user's terminal, the best first
    listen: tuple[str, ...] = ()  # makes the interpreter wait for a debugger at {address}, which ends in {port}
    listen_check: tuple[str, ...] = ()  # makes the interpreter fail if it cannot do that
    listen_needs: str = ""  # what to install then; {tool} is the interpreter
    attach: str = "gdb -p {pid}\nlldb -p {pid}\nIn an IDE: attach to the process {pid}."
