"""Checks that a stored game is the one that a resuming command asks for."""

from collections.abc import Collection
from typing import Any

from socialbandits.errors import InputError
from socialbandits.lab.design import Design, watches_in
from socialbandits.networks import as_network

FIRST_TEXT = "first_instructions"  # in a game's setup, once the host has edited its text


def check_as_given(setup: dict[str, Any], design: Design, given: Collection[str]) -> None:
    """Raise `InputError` if the game differs from the design in an option that was given."""
    seats, graph = setup["seats"], as_network(design.network).sample
    policies = [seat["policy"] for seat in seats if seat["policy"]]
    texts = setup["instructions"], setup.get(FIRST_TEXT)
    stored_and_asked = {
        "means": (list(setup["means"]), list(design.means)),
        "rounds": (setup["rounds"], design.rounds),
        "people": (len(seats) - len(policies), graph.agents - len(design.policies)),
        "agents": (len(policies), len(design.policies)),
        "policy": (policies[0] if policies else setup["stand_in"], design.stand_in),
        "network": (setup["network"], design.network["kind"]),
        "time_limit": (setup["time_limit"], design.time_limit),
    }
    differences = [
        f"--{name.replace('_', '-')} {_shown(stored)}, and not {_shown(asked)}"
        for name, (stored, asked) in stored_and_asked.items()
        if name in given and stored != asked
    ]
    arcs = [(seat["label"], tuple(seat["watches"])) for seat in seats]
    if "graph" in given and arcs != list(zip(design.labels(), watches_in(graph), strict=True)):
        differences.append("another --graph")
    if "instructions" in given and design.instructions not in texts:
        differences.append("other --instructions")
    if differences:
        raise InputError(
            f"it was set up with {'; '.join(differences)}. For new games, name a new database "
            "with --db; to go on with the stored ones, leave out what differs"
        )


def _shown(value: Any) -> str:
    """Return an option's value as it is typed on the command line."""
    return " ".join(map(str, value)) if isinstance(value, list) else str(value).lower()
