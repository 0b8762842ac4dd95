"""From a source file, an executable or a command to something that can be run."""
