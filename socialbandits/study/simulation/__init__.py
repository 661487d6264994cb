"""Plays the runs of a study in chunks, on the engine that suits each condition."""
