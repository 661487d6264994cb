"""What a user asks of a graph file, and what a format's reader found in it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from socialbandits.core.components import Component, implied


@dataclass(frozen=True)
class Reading(Component):
    role = "network"
    path: str
    _: KW_ONLY
    directed: bool | None = implied()
    reverse: bool = False
    weight: bool | str = False
    source: str | None = None
    target: str | None = None
    header: bool | None = None
    layout: Literal["edges", "matrix"] | None = None
    largest_component: bool = False


@dataclass
class Found:
    format: str
    labels: Any
    source: Any  # positions in `labels`
    target: Any
    directed: bool | None  # None if the file does not say
    weight: Any = None
    attributes: dict[str, Sequence[Any]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add_reverses(self, mutual: np.ndarray) -> None:
        """In a file that mixes arcs and edges, each edge becomes two arcs."""
        source, target = np.asarray(self.source, int), np.asarray(self.target, int)
        mutual = mutual & (source != target)
        self.source = np.concatenate([source, target[mutual]])
        self.target = np.concatenate([target, source[mutual]])
        if self.weight is not None:
            self.weight = np.concatenate([self.weight, np.asarray(self.weight)[mutual]])


def ignored_weights(what: str) -> str:
    return f"ignored {what}; set weight to weigh neighbours by it"


def prefer_names(ids: list[str], names: list[Any], notices: list[str]) -> list[str]:
    """Nodes go by their names if every node has one of its own, and else by their ids."""
    texts = [str(name) for name in names if name not in (None, "")]
    if len(set(texts)) == len(ids):
        return texts
    if texts:
        notices.append("nodes go by their ids, because some names are missing or shared")
    return ids
