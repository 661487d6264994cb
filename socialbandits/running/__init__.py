"""Runs the tasks of any analysis on threads, on processes or on a cluster."""
