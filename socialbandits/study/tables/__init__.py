"""From the chunks of a study to its tables."""
