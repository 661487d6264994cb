"""A number that differs between agents: how it is drawn or read, and the values it can take."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from hashlib import sha256
from math import isfinite, nan
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from socialbandits.core.components import Component, Spread
from socialbandits.core.graph import Graph
from socialbandits.core.randomness import TRAITS, agent_key, fold, inside_unit
from socialbandits.errors import InputError, require, unknown

_Number = Annotated[float, Ge(-1e100), Le(1e100)]

# These stand for infinity and zero. They lie inside the bounds that only guard against overflow.
_HUGE, _TINY = 1e270, 1e-270
_EXTREME_KEYS = np.array([0, 2**63 - 1])
_DEFAULTS: dict[str | None, dict[str, Any]] = {
    "uniform": {"low": 0.0, "high": 1.0, "link": None},
    "normal": {"mean": 0.0, "sd": 1.0, "link": None},
    "student": {"mean": 0.0, "sd": 1.0, "df": 14.0, "link": None},
    None: {"attribute": None},
}


@dataclass(frozen=True)
class Draw(Component):
    """A number for each agent, kept for a whole run: a trait, or a parameter of a policy.

    Attributes:
        draw: `"uniform"`, `"normal"` or `"student"`.
        low: The lower end of a uniform draw; 0 by default.
        high: Its upper end; 1 by default.
        mean: The others give `mean + sd · X`, for a standard X. It is 0 by default.
        sd: 1 by default.
        df: Student's degrees of freedom; 14 by default.
        link: `"exp"` makes the draw positive, and `"logistic"` puts it between 0 and 1.
        attribute: In place of all the rest, the node attribute that holds the number.
    """

    role = "draw"
    draw: Literal["uniform", "normal", "student"] | None = None
    _: KW_ONLY
    low: _Number | None = None
    high: _Number | None = None
    mean: _Number | None = None
    sd: Spread | None = None
    df: Annotated[float, Ge(1)] | None = None
    link: Literal["exp", "logistic"] | None = None
    attribute: str | None = None

    def validate(self) -> None:
        require(
            (self.draw is None) != (self.attribute is None),
            'give either a draw, as in { draw = "uniform" }, or a node attribute, '
            'as in { attribute = "age" }',
        )
        own, what = _DEFAULTS[self.draw], f"a {self.draw} draw" if self.draw else "an attribute"
        for name in self.to_table().keys() - {"draw", *own}:
            raise InputError(f"{what} takes no {name}; its keys are {', '.join(own)}")
        for name, default in own.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, default)
        require(
            (self.low or 0) <= (self.high or 0),
            f"draw.low is {self.low}, above draw.high ({self.high}); swap them",
        )

    def drawn(self, name: str, run_keys: np.ndarray, agents: np.ndarray) -> np.ndarray:
        """[run, agent]. The name alone decides an agent's quantile, so conditions stay paired."""
        number = int.from_bytes(sha256(name.encode()).digest()[:7])
        return self._at(fold(agent_key(run_keys[:, None], TRAITS, agents), number))

    def extremes(self) -> list[float]:
        """The least and the most that it can give."""
        if self.draw == "uniform" or self.sd == 0:
            return self._at(_EXTREME_KEYS).tolist()
        return self._linked(np.array([-_HUGE, _HUGE])).tolist()

    def read(self, graph: Graph, needed: np.ndarray | bool) -> np.ndarray:
        """Each agent's attribute. Only those marked as `needed` must have one."""
        name = str(self.attribute)
        if name not in graph.attributes:
            raise unknown("node attribute", name, graph.attributes)
        given = graph.attributes[name].tolist()
        values = np.array([_as_number(value) for value in given])
        for agent in np.flatnonzero(needed & np.isnan(values))[:1]:
            found = f'no "{name}"' if given[agent] is None else f'{name} = "{given[agent]}"'
            raise InputError(f'node "{graph.labels[agent]}" has {found}; give it a number')
        return values

    def _at(self, keys: np.ndarray) -> np.ndarray:
        from scipy.special import ndtri, stdtrit

        quantile, given = inside_unit(keys), self.to_table()
        if self.draw == "uniform":
            values = given["low"] + (given["high"] - given["low"]) * quantile
            return self._linked(values.clip(given["low"], given["high"]))
        standard = ndtri(quantile) if self.draw == "normal" else stdtrit(self.df, quantile)
        return self._linked(given["mean"] + given["sd"] * standard)

    def _linked(self, values: np.ndarray) -> np.ndarray:
        from scipy.special import expit

        if self.link == "exp":
            return np.exp(values.clip(np.log(_TINY), np.log(_HUGE)))
        return expit(values).clip(_TINY, np.nextafter(1, 0)) if self.link else values


def as_draw(value: Any) -> Draw:
    if isinstance(value, Draw):
        return value
    require(
        isinstance(value, Mapping),
        f'{value!r} is not a draw; write {{ draw = "uniform" }} or {{ attribute = "age" }}',
    )
    return Draw.from_table(value)


def _as_number(value: Any) -> float:
    try:
        return float(value) if isfinite(float(value)) else nan
    except (TypeError, ValueError, OverflowError):
        return nan
