"""The rules of the world, each defined once. Both engines play by them."""
