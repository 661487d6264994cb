"""Reads users' graphs, recordings and tables of rewards, in the forms that people really save."""
