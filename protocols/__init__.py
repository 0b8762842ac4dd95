"""The wire format: lines, messages and the ways to get them wrong. No I/O."""
