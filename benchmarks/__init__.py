"""Timings (`make bench`) and the long run (`make soak`). No test asserts a timing."""
