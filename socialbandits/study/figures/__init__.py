"""The figures of a study, drawn from its tables alone."""
