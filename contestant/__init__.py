"""The reference contestant: a separate program that learns only from the judge's replies."""
