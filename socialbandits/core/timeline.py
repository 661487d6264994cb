"""Contacts as arrays: who meets whom in each window of time, and which window each round plays."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from socialbandits.core.graph import (
    Graph,
    build_graph,
    edge_codes,
    edge_ends,
    in_natural_order,
    once_each,
)
from socialbandits.core.randomness import WINDOWS, fold
from socialbandits.errors import require


@dataclass(frozen=True, eq=False, repr=False)
class Timeline:
    """Lists the pairs who meet in each window, once each, in order of their numbers."""

    graph: Graph  # links all who ever meet
    start: np.ndarray  # [window + 1]: its first row
    source: np.ndarray  # [row]
    target: np.ndarray

    @property
    def windows(self) -> int:
        """Return the number of windows, empty ones included."""
        return len(self.start) - 1

    @cached_property
    def most_arcs(self) -> int:
        """Return the most arcs that any window has."""
        return int(self.counts().max()) * (1 if self.graph.directed else 2)

    @cached_property
    def digest(self) -> str:
        """Return a digest of the agents, and of who meets in each window."""
        digest = hashlib.sha256(ascii((self.graph.directed, self.graph.labels.tolist())).encode())
        for array in (np.array([self.windows]), self.start, self.source, self.target):
            digest.update(array.data)
        return digest.hexdigest()

    def counts(self) -> np.ndarray:
        """Return the number of contacts in each window."""
        return np.diff(self.start)

    def rows_in(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of some windows, and for each the place of its window among those."""
        return spread(self.start[windows], self.start[windows + 1])

    def graph_of(self, rows: Any) -> Graph:
        """Return the graph that links all who meet in some rows."""
        return _linking(self.graph, self.source[rows], self.target[rows])


@dataclass(frozen=True, eq=False)
class Schedule:
    """Says which window of a timeline each round plays. A `key` is that of a run's start."""

    timeline: Timeline
    repeats: bool
    shuffled: int  # so many of the first windows come in an order that each run draws
    _graphs: dict[int, Graph] = field(default_factory=dict, repr=False)

    def order(self, keys: Any) -> np.ndarray:
        """Return the order of the shuffled windows, as [run, place]."""
        draws = fold(fold(np.asarray(keys), WINDOWS)[:, None], np.arange(self.shuffled))
        return draws.argsort(kind="stable").astype(np.int32)

    def windows_in(self, rounds: Any, key: int) -> np.ndarray:
        """Return the window that a run plays in each of some rounds."""
        windows = (np.asarray(rounds) - 1) % self.timeline.windows
        is_moved = windows < self.shuffled
        windows[is_moved] = self.order([key])[0, windows[is_moved]]
        return windows

    def graphs_in(self, round_: int, keys: np.ndarray) -> list[Graph]:
        """Return the contacts of one round, for each run."""
        start, place = self.timeline.start, (round_ - 1) % self.timeline.windows
        windows = self.order(keys)[:, place].tolist() if place < self.shuffled else [place]
        graphs = [self.timeline.graph_of(slice(start[x], start[x + 1])) for x in windows]
        return graphs * (len(keys) // len(graphs))

    def graph_until(self, round_: int, key: int) -> Graph:
        """Return the graph that links all who meet in a run, from round 1 through that one."""
        timeline = self.timeline
        if round_ >= timeline.windows:
            return timeline.graph
        if round_ < self.shuffled:
            return timeline.graph_of(timeline.rows_in(self.order([key])[0, :round_])[0])
        if round_ not in self._graphs:
            self._graphs[round_] = timeline.graph_of(slice(timeline.start[round_]))
        return self._graphs[round_]


def spread(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of some ranges in a row, and the place of the range that each is of."""
    lengths = stop - first
    place = np.repeat(np.arange(len(first), dtype=np.int32), lengths)
    return np.arange(len(place)) + (first - lengths.cumsum() + lengths)[place], place


def build_timeline(
    labels: Any,
    ends: Sequence[np.ndarray],
    window: np.ndarray,
    windows: int,
    directed: bool,
    attributes: dict[str, Sequence[Any]],
) -> Timeline:
    """Return the timeline of some contacts, whose two ends are given as positions in `labels`."""
    names, order = in_natural_order(labels)
    number = np.argsort(order).astype(np.int32)
    agents = len(names)
    require(
        windows * agents**2 < 2**63, "the windows are too many for so many agents; lengthen step"
    )
    source, target = edge_ends(edge_codes(number[ends[0]], number[ends[1]], directed))
    # One number for each contact sorts several times as fast as three columns do.
    codes = np.ravel_multi_index((window, source, target), (windows, agents, agents))
    codes.sort()
    codes, _ = once_each(codes)
    start = np.searchsorted(codes, np.arange(windows + 1) * agents**2)
    target = (codes % agents).astype(np.int32)
    codes //= agents
    source = (codes % agents).astype(np.int32)
    del codes
    in_order: Any = {name: [each[n] for n in order] for name, each in attributes.items()}
    nodes = build_graph(names, (), (), directed=directed, attributes=in_order)
    return Timeline(_linking(nodes, source, target), start, source, target)


def _linking(graph: Graph, source: np.ndarray, target: np.ndarray) -> Graph:
    """Return a graph's agents with these edges, once each."""
    codes = edge_codes(source, target)
    codes.sort()
    source, target = edge_ends(once_each(codes)[0])
    return replace(graph, source=source, target=target)
