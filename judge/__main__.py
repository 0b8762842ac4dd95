"""The entry point of the `judge` command, and of `python -m judge`."""

import sys

_INTERRUPTED = 130


def main() -> None:
    try:  # The imports are inside, so that Ctrl-C during start-up gives no traceback.
        from judge.cli.main import main as commands
        from judge.process.invocation import judge_command

        commands(prog_name=judge_command())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
