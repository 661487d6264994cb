"""The Mesa engine: the model that people read, extend and watch."""
