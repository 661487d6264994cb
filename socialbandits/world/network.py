"""What every kind of network provides."""

import hashlib
from collections.abc import Container
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.graph import Graph
from socialbandits.core.timeline import Schedule


class Network(Component):
    """Describes how to make the graph of each run. All its graphs have the same agents."""

    role = "network"
    random: ClassVar[bool] = False

    def draw(self, key: int) -> Graph:
        """Return the graph for a run, whose draws all come from `key`."""
        raise NotImplementedError

    def size(self) -> tuple[int, float]:
        """Return the number of agents, and of edges stored on average.

        Large families answer without drawing a graph.
        """
        return self.sample.agents, len(self.sample.source)

    @cached_property
    def sample(self) -> Graph:
        """Return one graph, for what all of them share: labels, attributes and direction."""
        return self.draw(0)

    @property
    def schedule(self) -> Schedule | None:
        """Return who meets whom in each round, if it is made of contacts.

        Its graph then links all who ever meet.
        """
        return None

    def graph(self, key: int) -> Graph:
        """Return a run's graph: drawn from `key` if the network is random, or the fixed one."""
        return self.draw(key) if self.random else self.sample

    def digests_of(self, attributes: Container[str]) -> dict[str, str]:
        """Return a digest of each of these node attributes that was read from a file."""
        of_all = self._attribute_digests if self._parsed_files else {}
        return {name: digest for name, digest in of_all.items() if name in attributes}

    def _as_read(self) -> str:
        """Return a digest of the graph, but for its attributes, which only some studies use."""
        return self._graph_digest

    @cached_property
    def _graph_digest(self) -> str:
        """Return a digest of the graph's direction, labels, edges and weights."""
        graph = self.sample
        ends = np.array([graph.source, graph.target], np.int32)
        weights = b"" if graph.weight is None else graph.weight.astype(float).tobytes()
        return _digest(
            (graph.directed, ends.shape, graph.labels.tolist()), ends.tobytes() + weights
        )

    @cached_property
    def _attribute_digests(self) -> dict[str, str]:
        """Return a digest of each node attribute's values, by name."""
        return {name: _digest(x.tolist()) for name, x in sorted(self.sample.attributes.items())}


def _digest(values: Any, more: bytes = b"") -> str:
    """Return a digest of plain values. `fingerprint` would take seconds for a million."""
    return hashlib.sha256(ascii(values).encode() + more).hexdigest()
