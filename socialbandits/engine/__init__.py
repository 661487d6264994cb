"""The compiled engine: many runs side by side, with agents as vector lanes."""
