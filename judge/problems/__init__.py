"""The built-in problems: rules, families, adversaries and file formats."""
