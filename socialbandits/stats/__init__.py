"""Statistics and theory. Runs are the unit throughout: agents in one run are not independent."""
