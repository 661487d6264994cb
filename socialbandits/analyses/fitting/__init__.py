"""From recorded choices to a model of those who made them."""
