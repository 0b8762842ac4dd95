"""The `judge` command: arguments in, report out. Each command imports what it needs when it runs."""
