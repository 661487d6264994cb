"""Who could see whom in a recorded game: by a graph, by a column, everybody or nobody."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.errors import InputError, counted, require
from socialbandits.readers.recordings import UNKNOWN
from socialbandits.readers.recordings.arms import arm_name
from socialbandits.readers.recordings.players import RecordedPlayer

_MOST_TOGETHER = 2000


class Neighbours(NamedTuple):
    """Whom one seat could see."""

    seats: list[int]
    weights: Sequence[float] = ()  # empty if all are 1


def sights_in(
    players: list[RecordedPlayer], graph: Graph | None, idle: Sequence[str], notices: list[str]
) -> list[Neighbours] | None:
    """Return whom each player saw, if a graph or a column says. `idle` players never chose."""
    has_column = players[0].choices[0].watches not in (None, UNKNOWN)
    if graph is not None:
        if has_column:
            notices.append("the graph says who watches whom, so the column watches is ignored")
        return _by_graph(players, graph, notices)
    if not has_column:
        return None
    seats, others = _Places([player.label for player in players]), _Places(idle)
    return [_by_column(player, seats, others) for player in players]


def nobody(seats: int) -> list[Neighbours]:
    """Return the neighbours of so many seats, none of whom sees anybody."""
    return [Neighbours([])] * seats


def everybody(seats: int) -> list[Neighbours]:
    """Return the neighbours of so many seats, who all see one another."""
    require(
        seats <= _MOST_TOGETHER,
        f"{seats:,} players who all see one another is past the limit of {_MOST_TOGETHER:,}; "
        "name the column of their rooms, as in --columns game=room, or give --alone",
    )
    return [Neighbours([other for other in range(seats) if other != seat]) for seat in range(seats)]


class _Places:
    """Finds a label as it is written, or else by the one label that it could mean."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._exact = {label: place for place, label in enumerate(labels)}
        self._loose: dict[str, list[int]] = {}
        for place, label in enumerate(labels):
            self._loose.setdefault(self._loosely(label), []).append(place)

    @staticmethod
    def _loosely(label: str) -> str:
        """Return a label in a plain form, so that "Player 3" and "3" match."""
        return arm_name(re.sub(r"(?i)^player\s*(?=\d)", "", label))

    def of(self, label: str) -> int | None:
        """Return the place of a label, or None if it is not known."""
        alike = self._loose.get(self._loosely(label), [])
        return self._exact.get(label, alike[0] if len(alike) == 1 else None)


def _by_column(player: RecordedPlayer, seats: _Places, idle: _Places) -> Neighbours:
    """Return whom a player saw, by the recording's column `watches`."""

    def is_known(label: str) -> bool:
        return seats.of(label) is not None or idle.of(label) is not None

    first, lists = player.choices[0], {choice.watches: choice for choice in player.choices}
    sights = []
    for text, choice in lists.items():
        labels = [text] if text else []
        for between in (";", "[,|]", r"\s"):  # a label may itself hold the later ones
            parts = ([x] if is_known(x) else re.split(between, x) for x in labels)
            labels = [part.strip() for each in parts for part in each if part.strip()]
        for label in labels:
            require(
                is_known(label),
                f'row {choice.row}: {player.name} watches "{label}", who is not in that game; '
                "list the watched by the players' own labels, with spaces between",
            )
        sights.append({seats.of(label) for label in labels} - {None, seats.of(player.label)})
        require(
            sights[-1] == sights[0],
            f'row {choice.row}: {player.name} watches "{text}", and earlier '
            f'"{first.watches}"; a fit needs the same neighbours all through a game',
        )
    return Neighbours(sorted(seat for seat in sights[0] if seat is not None))


def _by_graph(players: list[RecordedPlayer], graph: Graph, notices: list[str]) -> list[Neighbours]:
    """Return whom each player saw, by a graph whose nodes have their labels."""
    labels = [str(label) for label in graph.labels]
    nodes, seat_of = _Places(labels), np.full(graph.agents, -1)
    for seat, player in enumerate(players):
        if (node := nodes.of(player.label)) is None or seat_of[node] >= 0:
            raise InputError(
                f'the graph has no node of its own for the player "{player.label}"; its nodes are '
                f"{', '.join(labels[:8])}{', …' if labels[8:] else ''}. Label them as the "
                "recording does, and list even those who have no edge"
            )
        seat_of[node] = seat
    watcher, watched = (seat_of[ends] for ends in graph.arcs())
    if lost := int(((watcher >= 0) & (watched < 0)).sum()):
        notices.append(f"left out {counted(lost, 'arc')} of the graph to nodes not in the game")
    weights, sights = graph.arc_weights(), []
    for seat in range(len(players)):
        own = (watcher == seat) & (watched >= 0)
        sights.append(
            Neighbours(watched[own].tolist(), () if weights is None else weights[own].tolist())
        )
    return sights
