"""Runs a study in chunks, and measures the runs as they are played."""
