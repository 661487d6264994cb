"""The design of a game that a host asks for, and the drawing of one game from it."""

import secrets
from dataclasses import dataclass, field
from typing import Annotated, Any

from annotated_types import Ge, Le

from socialbandits.core.components import Component, Count, Probability
from socialbandits.core.graph import Graph
from socialbandits.errors import require, unknown
from socialbandits.lab.baselines import regret_if_all_played
from socialbandits.networks import as_network
from socialbandits.policies import Policy

MOST_SEATS, MOST_ARMS, LONGEST_TEXT = 50, 9, 10_000


def seat_policies() -> list[str]:
    """Return the kinds of policy that may take a seat: those that see no more than a person."""
    kinds = Policy.kinds().items()
    return [kind for kind, each in kinds if not each.scripted and "rewards" not in each.sees()]


def check_seat_policy(kind: str) -> None:
    """Raise `InputError` unless a policy of this kind may take a seat."""
    if kind not in seat_policies():
        raise unknown("policy for a seat", kind, seat_policies())


def check_instructions(text: str) -> None:
    """Raise `InputError` if the host's text for the players is too long."""
    require(
        len(text) <= LONGEST_TEXT,
        f"your text for the players has {len(text):,} characters; cut it to {LONGEST_TEXT:,}",
    )


def watches_in(graph: Graph) -> tuple[tuple[int, ...], ...]:
    """Return, for each agent of the graph, the agents that it watches, in order."""
    watcher, watched = graph.arcs()
    return tuple(tuple(sorted(watched[watcher == seat].tolist())) for seat in range(graph.agents))


@dataclass(frozen=True)
class Design(Component):
    """The arms, rounds, network and policies of a game.

    By default they are the paper's: four people in a clique, for 100 rounds, on arms 0.6 and 0.4.
    """

    means: tuple[Probability, ...] = (0.6, 0.4)
    rounds: Annotated[Count, Le(1000)] = 100
    network: dict[str, Any] = field(default_factory=lambda: {"kind": "clique", "agents": 4})
    policies: dict[str, str] = field(default_factory=dict)  # by the seat's label
    time_limit: Annotated[float, Ge(1), Le(3600)] | None = None  # seconds for a round
    stand_in: str = "target-ucb"  # plays for a person whose time has run out
    instructions: str = ""  # the host's own text

    def validate(self) -> None:
        """Raise `InputError` if people could not play such a game."""
        require(
            2 <= len(self.means) <= MOST_ARMS,
            f"means should hold 2 to {MOST_ARMS} numbers, one for each button",
        )
        require(self.network.get("kind") != "file", "give a graph file with --graph")
        require(self.network.get("kind") != "contacts", "a game needs a fixed graph, not contacts")
        network = as_network(self.network)
        require(network.size()[0] <= MOST_SEATS, f"a game has at most {MOST_SEATS} seats")
        require(network.sample.weight is None, "people cannot be shown weights; leave them out")
        labels = self.labels()
        for label, kind in self.policies.items():
            if label not in labels:
                raise unknown("seat", label, labels)
            check_seat_policy(kind)
        check_seat_policy(self.stand_in)
        check_instructions(self.instructions)

    def labels(self) -> list[str]:
        """Return each seat's label in the network."""
        return [str(label) for label in as_network(self.network).sample.labels]

    def draw(self) -> dict[str, Any]:
        """Return a new game's setup as plain data: its seed, buttons, seats and secret links."""
        chance, network = secrets.SystemRandom(), as_network(self.network)
        graph = network.graph(secrets.randbits(62))
        watches = watches_in(graph)
        baselines = regret_if_all_played(watches, self.means, self.rounds)
        numbers = chance.sample(range(1, graph.agents + 1), graph.agents)
        kind = "unnamed network" if network.kind == "edges" else network.kind
        return {
            "network": self.network.get("name") or kind,
            "means": self.means,
            "rounds": self.rounds,
            "time_limit": self.time_limit,
            "stand_in": self.stand_in,
            "instructions": self.instructions,
            "seed": secrets.randbits(62),
            "arm_of_button": chance.sample(range(len(self.means)), len(self.means)),
            # In the order of the means, a policy's first move would favour the first of them.
            "policies_see_buttons": True,
            "seats": [
                {
                    "label": str(label),
                    "number": numbers[seat],
                    "token": secrets.token_urlsafe(16),
                    "watches": list(watches[seat]),
                    "policy": self.policies.get(str(label)),
                    "yardsticks": {name: values[seat] for name, values in baselines.items()},
                }
                for seat, label in enumerate(graph.labels)
            ],
        }
