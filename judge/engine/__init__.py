"""Builds programs and judges cases, in worker processes. `session.Session` is the way in."""
