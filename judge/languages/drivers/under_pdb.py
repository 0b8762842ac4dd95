"""Runs a Python program under pdb. The program talks to the judge, and pdb talks to the terminal.

Arguments: the pipes for input and output, the file that gets the exit status, the user's main file, and the script
to run with its arguments. This runs on the user's Python, which may be older than the judge's.
"""

from __future__ import annotations

import atexit
import bdb
import contextlib
import os
import pdb
import re
import signal
import sys
import threading
import traceback
import types
from typing import Any

_USER_QUIT = 130
_ASKS_TO_STOP = re.compile(rb"(?m)^[^#\n]*\b(breakpoint|set_trace)\(")


class Streams:
    """Switches standard input and output between the terminal and the judge."""

    def __init__(self, pipe_names: list[str]) -> None:
        self._pipe_names = pipe_names
        self._terminal = (os.dup(0), os.dup(1))
        self._terminal_files = (sys.stdin, sys.stdout)
        self._pipes = self._terminal

    def connect(self) -> None:
        """Opening the pipes starts a game."""
        self._pipes = (os.open(self._pipe_names[0], os.O_RDONLY), os.open(self._pipe_names[1], os.O_WRONLY))
        self._use(self._pipes)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
        vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout)

    def disconnect(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.close()
        self._use(self._terminal)
        sys.stdin, sys.stdout = self._terminal_files
        for descriptor in self._pipes:
            os.close(descriptor)

    @contextlib.contextmanager
    def on_terminal(self) -> Any:
        own_files = sys.stdin, sys.stdout
        self._use(self._terminal)
        sys.stdin, sys.stdout = self._terminal_files
        try:
            yield
        finally:
            sys.stdout.flush()
            self._use(self._pipes)
            sys.stdin, sys.stdout = own_files

    def _use(self, descriptors: tuple[int, int]) -> None:
        os.dup2(descriptors[0], 0)
        os.dup2(descriptors[1], 1)


def is_library(frame: types.FrameType) -> bool:
    """Is this frame in Python's standard library?"""
    return frame.f_code.co_filename.startswith((os.path.dirname(bdb.__file__) + os.sep, "<frozen "))


class Debugger(pdb.Pdb):
    def __init__(self, streams: Streams) -> None:
        super().__init__(stdout=sys.stderr, nosigint=True)
        self.use_rawinput = True
        self.streams = streams
        self.awaited: str | None = None  # the file on whose first line to stop

    def stop_here(self, frame: types.FrameType) -> bool:
        if self.awaited:
            return frame.f_code.co_filename == self.awaited and frame.f_lineno > 0
        # Of this file's frames, only the handler of Ctrl-C is a place to stop.
        is_ours = frame.f_code.co_filename in (__file__, bdb.__file__) and frame.f_code.co_name != "interrupt"
        return not is_ours and super().stop_here(frame)

    def user_call(self, frame: types.FrameType, argument_list: Any) -> None:
        if not self.awaited:
            super().user_call(frame, argument_list)

    def dispatch_call(self, frame: types.FrameType, arg: Any) -> Any:
        if frame.f_code.co_filename == __file__:
            return None
        if frame.f_code.co_filename == self.awaited:
            super().dispatch_call(frame, arg)
            return self.trace_dispatch
        return super().dispatch_call(frame, arg)

    def user_line(self, frame: types.FrameType) -> None:
        self.awaited = None
        super().user_line(frame)

    def get_stack(self, f: Any, t: Any) -> Any:
        """Without the frames that only start the program. Also says which frame to show."""
        stack, _ = super().get_stack(f, t)
        own = [entry for entry in stack if entry[0].f_code.co_filename not in (__file__, bdb.__file__)] or stack
        shown = len(own) - 1
        if f is None or f.f_code.co_filename == __file__:  # An exception or Ctrl-C can come inside any library call.
            while shown > 0 and is_library(own[shown][0]):
                shown -= 1
        return own, shown

    def cmdloop(self, intro: Any = None) -> None:
        self.catch_interrupts(signal.default_int_handler)
        try:
            with self.streams.on_terminal():
                super().cmdloop(intro)
        finally:
            self.catch_interrupts(self.interrupt)

    def catch_interrupts(self, handler: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)

    def interrupt(self, number: int, frame: object) -> None:
        """Stop inside this handler: a program that waits for input would never reach its next line."""
        self.message("\nInterrupted.")
        self.set_trace(sys._getframe())

    def break_in_caller(self, *arguments: object, **keywords: object) -> None:
        self.set_trace(sys._getframe(1))

    def post_mortem(self, error: BaseException) -> None:
        sys.settrace(None)
        trace = error.__traceback__
        while trace and trace.tb_next and trace.tb_frame.f_code.co_filename in (__file__, bdb.__file__):
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        self.message("The exception was not caught. Look at the variables, then type 'quit' or 'restart'.")
        self.awaited = None
        self.reset()
        self.interaction(None, trace)

    def do_quit(self, arg: str) -> Any:
        os._exit(_USER_QUIT)  # An exception could be caught by the program.

    do_q = do_exit = do_EOF = do_quit


def run_script(debugger: Debugger, source: str, argv: list[str]) -> None:
    sys.argv, sys.path[0] = list(argv), os.path.dirname(os.path.abspath(argv[0]))
    sys.modules["__main__"] = module = types.ModuleType("__main__")
    module.__file__ = argv[0]
    with open(argv[0], "rb") as script, open(source, "rb") as main_file:
        code = compile(script.read(), argv[0], "exec")
        stops_itself = _ASKS_TO_STOP.search(main_file.read())
    try:
        if stops_itself and not debugger.breaks:
            exec(code, vars(module))
        else:
            debugger.awaited = source
            debugger.run(code, vars(module))
    finally:
        sys.settrace(None)  # The user may have stepped past the last line.


def play(debugger: Debugger, status_file: str, source: str, argv: list[str]) -> None:
    def record(text: str) -> None:
        with open(status_file, "a") as file:
            print(text, file=file)

    status = 0
    try:
        run_script(debugger, source, argv)
    except SystemExit as error:
        if isinstance(error.code, int) or error.code is None:
            status = (error.code or 0) % 256  # A negative status would mean a signal.
        else:
            print(error.code, file=sys.stderr)
            status = 1
    except pdb.Restart:
        raise
    except BaseException as error:
        record("exit 1")
        debugger.post_mortem(error)
        return
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    record(f"exit {status}")


def forget_modules_in(folder: str) -> None:
    """A restart must not see what the last game left in the program's own modules."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) or ""
        if file.startswith(folder + os.sep) and not file.startswith((sys.prefix, sys.base_prefix)):
            del sys.modules[name]


def main(arguments: list[str]) -> None:
    input_pipe, output_pipe, status_file, source, *argv = arguments
    streams = Streams([input_pipe, output_pipe])
    debugger = Debugger(streams)
    sys.breakpointhook = pdb.set_trace = debugger.break_in_caller
    threading.excepthook = lambda failure: debugger.post_mortem(failure.exc_value or SystemExit())
    debugger.catch_interrupts(debugger.interrupt)
    while True:
        streams.connect()
        try:
            play(debugger, status_file, source, argv)
            return
        except pdb.Restart:
            forget_modules_in(os.path.dirname(os.path.abspath(source)))
        finally:
            streams.disconnect()


if __name__ == "__main__":
    main(sys.argv[1:])
