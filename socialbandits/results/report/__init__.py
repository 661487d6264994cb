"""The parts of every report: the HTML page, its sentences and tables, and figure style."""
