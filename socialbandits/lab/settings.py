"""A game as a host describes it, on the command line or in the form, and errors in those words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from socialbandits.core.graph import Graph
from socialbandits.core.input_files import read_file
from socialbandits.errors import InputError, counted, located, notify, require
from socialbandits.lab.design import Design
from socialbandits.networks import as_network
from socialbandits.readers.cells import as_number
from socialbandits.readers.file_content import ZIP, FileContent

SHAPES = {
    "clique": "all see one another",
    "loop": "each sees two",
    "chain": "a loop, cut open",
    "star": "one sees all, and they see only that one",
    "wheel": "a star and a loop together",
    "alone": "nobody sees anybody",
}
_PLAIN_WORDS = {
    "network.agents": "the number of seats",
    "means": "the list of chances",
    "rounds": "the number of rounds",
    "time_limit": "the time limit in seconds",
}


@dataclass(frozen=True)
class Settings:
    """The options of the `lab` command, or of the host's form, for one game."""

    network: str  # a kind, or what the host's page calls `graph`
    people: int
    agents: int  # the last seats, which go to the policy
    policy: str
    means: Sequence[float]
    rounds: int
    time_limit: float | None = None
    instructions: str = ""
    graph: Graph | None = None

    def on_graph(self, graph: Graph, file: str) -> Self:
        """Return the settings on a graph from a file, with a seat for each of its nodes."""
        people = graph.agents - self.agents
        on_it = replace(self, network=f"the graph {file}", graph=graph, people=people)
        on_it.design()
        return on_it

    def design(self) -> Design:
        """Return the game's `Design`, or raise `InputError` in the words of the form."""
        try:
            return self._design()
        except InputError as error:
            key, _, rest = str(error).partition(" ")
            raise InputError(f"{_PLAIN_WORDS.get(key, key)} {rest}") from None

    def draw(self) -> dict[str, Any]:
        """Return the setup of a new game with these settings."""
        return self.design().draw()

    def _design(self) -> Design:
        """Return the game's `Design`, whose last seats go to the policy."""
        if self.graph is None:
            require(self.people + self.agents, "a game needs at least one person or policy seat")
            network = {"kind": self.network, "agents": self.people + self.agents}
        else:
            network = as_network(self.graph).to_table() | {"name": self.network}
        seats = Design(network=network).labels()
        require(
            self.agents <= len(seats),
            f"{self.network} has only {counted(len(seats), 'seat')}, so a policy cannot have "
            f"{self.agents} of them",
        )
        policies = dict.fromkeys(seats[len(seats) - self.agents :], self.policy)
        rules = self.time_limit, self.policy, self.instructions.strip()
        return Design(tuple(self.means), self.rounds, network, policies, *rules)


def chances_in(text: str) -> list[float]:
    """Return the arms' chances as typed into the form, or raise `InputError`."""
    require(
        not re.search(r"(?<![\d.])\d,\d+(?![\d.])", text),
        f'the chances are "{text}"; write decimals with a point and spaces between, as in 0.6 0.4',
    )
    chances = []
    for word in re.findall(r"[^\s,;]+", text):
        if (chance := as_number(word)) is None:
            raise InputError(f'"{word}" is no chance; give numbers from 0 to 1, as in 0.6 0.4')
        chances.append(chance)
    return chances


def read_instructions(path: Path) -> str:
    """Return the text of the host's file of instructions, which must be plain text."""
    with located(path):
        content = FileContent(read_file(path).data)
        require(
            not content.data.startswith((b"%PDF", b"{\\rtf", ZIP)),
            "this is a document with formatting; save it as plain text",
        )
        text = content.text
    notify(*(f"{path}: {notice}" for notice in content.notices))
    return text
