"""Compiles Python functions with numba. Every use of numba's internals is in this folder."""

WIDTH = 128  # the agents that compiled code handles side by side
