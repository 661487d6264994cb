"""Stands in for a node attribute that a user's measure does not name.

A result folder leaves such attributes out, and so does the fingerprint by which work is resumed.
No number may therefore depend on one.
"""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from socialbandits.core.graph import Graph, object_array

_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_OTHERS = "eq ne lt le gt ge hash bool int float index str format contains"


class UsedWithheld(BaseException):
    """Raised, with the attribute's name, when a measure uses one that is withheld.

    It is no `Exception`, so that a measure cannot swallow it.
    """


class _Withheld:
    """A stand-in for an attribute's value that raises `UsedWithheld` on any use."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _refuse(self, *_: Any) -> Any:
        """Raise `UsedWithheld` with the attribute's name."""
        raise UsedWithheld(self._name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as when it is copied, or put into an array
            raise AttributeError(name)
        self._refuse()


for _name in (*_BINARY, *(f"r{name}" for name in _BINARY), *_OTHERS.split(), "neg", "abs", "round"):
    setattr(_Withheld, f"__{_name}__", _Withheld._refuse)


def withholding(graph: Graph, named: Container[str]) -> Graph:
    """Return the graph with a stand-in for each value of the attributes that are not named."""
    attributes = dict(graph.attributes)
    for name in (name for name in attributes if name not in named):
        stand_in = _Withheld(name)
        attributes[name] = object_array([x if x is None else stand_in for x in attributes[name]])
    return replace(graph, attributes=attributes)
