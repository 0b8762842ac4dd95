"""ICPC problem packages, legacy and 2025-09: reading, judging, verifying and writing them."""
