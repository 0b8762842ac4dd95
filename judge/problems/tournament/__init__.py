"""The `tournament` problem: its rules, families, adversary and file format."""
