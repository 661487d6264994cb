"""Seats' names. They are words, so that none is taken for the number that other players see."""

_ANIMALS = """
Otter Falcon Panda Tiger Dolphin Koala Zebra Penguin Lynx Gecko Robin Bison Jaguar Swan Turtle Fox
Llama Heron Badger Owl Cheetah Salmon Moose Puffin Rabbit Eagle Seal Giraffe Wolf Magpie Camel Hawk
Lemur Pelican Squirrel Ibex Dove Kangaroo Lion Toucan Hedgehog Reindeer Octopus Finch Antelope Bear
Flamingo Marmot Starfish Cricket
""".split()  # noqa: SIM905
_COLOURS = """
Amber Blue Coral Green Silver Violet Golden Red Indigo Orange Jade Purple Copper Teal Scarlet Olive
Bronze Lilac Crimson Mint
""".split()  # noqa: SIM905


def seat_name(place: int) -> str:
    """Return a name such as "Amber Otter" for a place in a lab, from 0.

    No two seats of a game share an animal.
    """
    lap, animal = divmod(place, len(_ANIMALS))
    name = f"{_COLOURS[(animal + lap) % len(_COLOURS)]} {_ANIMALS[animal]}"
    repeats = lap // len(_COLOURS)
    return f"{name} {repeats + 1}" if repeats else name
