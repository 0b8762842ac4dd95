"""Loads interactive packages from Polygon, the system in which Codeforces problems are prepared."""
