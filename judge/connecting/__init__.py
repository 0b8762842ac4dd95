"""Judges a program against an outside interactor, in the testlib, ICPC or Code Jam convention."""
