"""What every analysis returns, and how it is saved in a folder and loaded again."""
