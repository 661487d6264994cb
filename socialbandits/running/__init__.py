"""Plays a study in chunks, on threads, processes or a cluster."""
