"""Watch a network learn, on Mesa's SolaraViz."""
