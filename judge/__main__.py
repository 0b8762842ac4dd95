"""The entry point of the `judge` command, and of `python -m judge`."""

import gc
import sys

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # The imports make many objects, and next to no garbage.


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:  # The imports are inside, so that Ctrl-C during start-up gives no traceback.
        from judge.cli.main import main as commands
        from judge.process.invocation import judge_command

        commands(prog_name=judge_command())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # Or Python would search them all once more as it exits.


if __name__ == "__main__":
    main()
