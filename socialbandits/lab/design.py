"""What a host asks for, and the game that is drawn from it."""

import json
import secrets
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from annotated_types import Le

from socialbandits.core.components import Component, Count, Probability
from socialbandits.errors import require, unknown
from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.policies.ucb import UCB, TargetUCB
from socialbandits.running.chunk import play_chunk
from socialbandits.scenario.study import Condition, Size
from socialbandits.world.payouts import Bernoulli
from socialbandits.world.setting import Setting

MOST_SEATS, MOST_ARMS = 50, 9
_YARDSTICK_RUNS = 500


def seat_policies() -> list[str]:
    """A policy in a seat is told no more than a person would be."""
    kinds = Policy.kinds().items()
    return [kind for kind, each in kinds if not each.scripted and "rewards" not in each.sees()]


def check_seat_policy(kind: str) -> None:
    if kind not in seat_policies():
        raise unknown("policy for a seat", kind, seat_policies())


@dataclass(frozen=True)
class Design(Component):
    """By default the paper's: four people in a clique, for 100 rounds, on arms 0.6 and 0.4."""

    means: tuple[Probability, ...] = (0.6, 0.4)
    rounds: Annotated[Count, Le(1000)] = 100
    network: dict[str, Any] = field(default_factory=lambda: {"kind": "clique", "agents": 4})
    policies: dict[str, str] = field(default_factory=dict)  # by the seat's label

    def validate(self) -> None:
        require(2 <= len(self.means) <= MOST_ARMS, f"give 2 to {MOST_ARMS} means")
        require(self.network.get("kind") != "file", "give a graph file with --graph")
        network = as_network(self.network)
        require(network.size()[0] <= MOST_SEATS, f"a game has at most {MOST_SEATS} seats")
        require(network.sample.weight is None, "people cannot be shown weights; leave them out")
        labels = [str(label) for label in network.sample.labels]
        for label, kind in self.policies.items():
            if label not in labels:
                raise unknown("seat", label, labels)
            check_seat_policy(kind)

    def draw(self) -> dict[str, Any]:
        """Everything about one game, as plain data that needs no code to be drawn again."""
        chance = secrets.SystemRandom()
        graph = as_network(self.network).graph(secrets.randbits(62))
        arcs = sorted(zip(*(end.tolist() for end in graph.arcs()), strict=True))
        yardsticks = _yardsticks(json.dumps([graph.agents, arcs, self.means, self.rounds]))
        numbers = chance.sample(range(1, graph.agents + 1), graph.agents)
        return {
            "means": self.means,
            "rounds": self.rounds,
            "seed": secrets.randbits(62),
            "arm_of_button": chance.sample(range(len(self.means)), len(self.means)),
            "seats": [
                {
                    "label": str(label),
                    "number": numbers[seat],
                    "token": secrets.token_urlsafe(16),
                    "watches": [watched for watcher, watched in arcs if watcher == seat],
                    "policy": self.policies.get(str(label)),
                    "yardsticks": {name: values[seat] for name, values in yardsticks.items()},
                }
                for seat, label in enumerate(graph.labels)
            ],
        }


@lru_cache(maxsize=64)
def _yardsticks(game: str) -> dict[str, list[float]]:
    """Each seat's mean regret if all played Target-UCB, and if all played UCB."""
    agents, arcs, means, rounds = json.loads(game)
    network = as_network({"kind": "edges", "edges": arcs, "nodes": range(agents), "directed": True})
    found = {}
    for name, policy in (("Target-UCB", TargetUCB()), ("UCB", UCB())):
        condition = Condition(name, Setting(network, Bernoulli(means), policy), Size(rounds))
        regret = play_chunk(condition, range(_YARDSTICK_RUNS), "compiled")["agent/regret"]
        found[name] = regret.mean(axis=0).tolist()
    return found
