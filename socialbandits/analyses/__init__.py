"""The questions that can be asked besides a study, each in a package of its own."""
