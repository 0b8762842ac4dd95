"""What can be judged. Each source of problems has a loader that gives the same type, `Task`."""
