"""Finds who took a new arm from whom. Agents are numbered run · agents + agent."""

import numpy as np

from socialbandits.core.graph import edge_codes, edge_ends
from socialbandits.core.timeline import Schedule
from socialbandits.world.batch import STRETCH_CELLS, Arcs, Batch
from socialbandits.world.tables import NOBODY

NEVER = 2**31 - 1


class Parents:
    """Keeps what is needed to name each adopter's parent.

    That must wait for the last round, since a neighbour's adoption may be confirmed after the
    agent's own, and yet date from before it.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch, self._shape = batch, batch.runs.membership.shape
        self._played: list[tuple[int, np.ndarray]] = []  # each stretch's first round, and its bits
        self._schedule = batch.setting.network.schedule
        # Each agent's arcs, as they were in the round from which its adoption would date.
        self._arcs: Arcs | None = None if batch.is_clique or self._schedule else batch.arcs()
        self._arcs_now = self._arcs

    def note_plays(self, played: np.ndarray, dates: np.ndarray) -> None:
        """Keep who played the new arm, [round, agent], and the arcs of those who adopt just now."""
        first = self._batch.round - len(played) + 1
        self._played.append((first, np.packbits(played, axis=1)))
        if self._batch.arcs_move_every and self._arcs and self._arcs_now:
            is_now = (first <= dates) & (dates <= self._batch.round)
            kept, new = ~is_now[self._arcs[0]], is_now[self._arcs_now[0]]
            ends = zip(self._arcs, self._arcs_now, strict=True)
            watcher, watched = (np.concatenate([old[kept], now[new]]) for old, now in ends)
            self._arcs = watcher, watched

    def note_arcs(self) -> None:
        """Keep the arcs that will hold in the next stretch of rounds."""
        if self._batch.arcs_move_every:
            self._arcs_now = self._batch.arcs()

    def find(self, adopted: np.ndarray) -> np.ndarray:
        """Return each agent's parent within its run, from the rounds in which all adopted."""
        parent, plays = np.full(len(adopted), NOBODY), np.zeros((1, len(adopted)), np.int32)
        dates = np.where(self._batch.reports()["is_told"].ravel(), NEVER, adopted)
        last = dates[dates < NEVER].max(initial=0)
        arcs = self._met(self._schedule, adopted, dates) if self._schedule else self._arcs
        for first, bits in (each for each in self._played if each[0] <= last):
            played = np.unpackbits(bits, axis=1, count=len(adopted))
            plays = plays[-1] + np.cumsum(played, 0, np.int32)
            is_due = (first <= dates) & (dates < first + len(played))
            child, other = arcs or self._clique_arcs(is_due, adopted, plays, first)
            eligible = is_due[child] & (adopted[other] < adopted[child])
            child, other = child[eligible], other[eligible]
            # Ties in plays go to the earlier adopter, and then to the lower number.
            theirs = plays[adopted[child] - first, other]
            order = np.lexsort((other, adopted[other], -theirs, child))
            children, best = np.unique(child[order], return_index=True)
            parent[children] = other[order][best] % self._shape[1]
        return parent

    def _met(self, schedule: Schedule, adopted: np.ndarray, dates: np.ndarray) -> Arcs:
        """Return the arcs along which an agent met an adopter, before its own date."""
        timeline, agents, codes = schedule.timeline, self._shape[1], [np.empty(0, np.int64)]
        block = max(1, STRETCH_CELLS // timeline.most_arcs)
        for run, key in enumerate(self._batch.runs.start_keys.tolist()):
            since, until = (each.reshape(self._shape)[run] for each in (adopted, dates))
            until = np.where(until < NEVER, until, 0)
            rounds = np.arange(min(since.min(), until.max()), until.max())
            windows = schedule.windows_in(rounds, key)
            for first in range(0, len(rounds), block):
                rows, place = timeline.rows_in(windows[first : first + block])
                ends, t = (timeline.source[rows], timeline.target[rows]), rounds[first + place]
                for child, other in [ends] if timeline.graph.directed else [ends, ends[::-1]]:
                    kept = (since[other] <= t) & (t < until[child])
                    pairs = (each[kept] + run * agents for each in (child, other))
                    codes.append(np.unique(edge_codes(*pairs)))
        return edge_ends(np.unique(np.concatenate(codes)))

    def _clique_arcs(
        self, is_due: np.ndarray, adopted: np.ndarray, plays: np.ndarray, first: int
    ) -> Arcs:
        """Return the arc from each due adopter in a clique to its parent, and no others.

        All who adopt in one round have the same parent there.
        """
        child, by_run = np.flatnonzero(is_due), adopted.reshape(self._shape)
        other, agents = child.copy(), self._shape[1]
        for t in np.unique(adopted[child]):
            merit = plays[t - first].reshape(self._shape) * np.int64(2**32) - by_run
            best = np.where(by_run < t, merit, -1).argmax(axis=1)
            now = adopted[child] == t
            other[now] = child[now] // agents * agents + best[child[now] // agents]
        return child, other


def structural_virality(parent: np.ndarray, order: np.ndarray) -> float:
    """Return the mean distance between the nodes of the largest tree of adoption, or NaN.

    `order` lists the adopters, with parents before their children.
    """
    parents, nodes = parent.tolist(), order.tolist()
    size = dict.fromkeys(nodes, 1)
    root: dict[int, int] = {}
    for node in reversed(nodes):
        if parents[node] != NOBODY:
            size[parents[node]] += size[node]
    for node in nodes:
        root[node] = node if parents[node] == NOBODY else root[parents[node]]
    largest = max(nodes, key=size.__getitem__, default=None)
    if largest is None or (count := size[largest]) < 2:
        return np.nan
    # The edge above a subtree lies on every path that leaves it.
    paths = sum(size[node] * (count - size[node]) for node in nodes if root[node] == largest)
    return paths / (count * (count - 1) / 2)
