"""Compiles Python functions with numba. Every use of numba's internals is in this folder."""
