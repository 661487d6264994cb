"""The ground: keyed draws, checked dataclasses, graphs as arrays, and compiling."""
