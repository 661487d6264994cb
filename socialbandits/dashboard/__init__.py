"""Watch a network learn, on a Solara page."""
