"""Simulation studies, from `simulate` and `run` to their measures, tables and page."""
