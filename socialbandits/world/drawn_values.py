"""The numbers that a `Draw` gives to agents."""

from hashlib import sha256
from math import isfinite, nan
from typing import Any

import numpy as np
from scipy.special import expit, ndtri, stdtrit

from socialbandits.core.graph import Graph
from socialbandits.core.randomness import DEALS, TRAITS, agent_key, fold, inside_unit, uniform
from socialbandits.errors import InputError, require, unknown
from socialbandits.readers.cells import THOUSANDS
from socialbandits.world.draws import Draw

# These stand for infinity and zero. They lie inside the bounds that only guard against overflow.
_HUGE, _TINY = 1e270, 1e-270
_EXTREME_KEYS = np.array([0, 2**63 - 1])


def drawn_values(draw: Draw, name: str, run_keys: np.ndarray, agents: np.ndarray) -> np.ndarray:
    """Return the number that a draw gives to each of these agents, as [run, agent].

    The name alone decides an agent's quantile, so conditions stay paired.
    """
    if draw.values:
        return np.array(draw.values)[_dealt(len(draw.values), run_keys, agents)]
    return values_for(draw, name, agent_key(run_keys[:, None], TRAITS, agents))


def values_for(draw: Draw, name: str, keys: np.ndarray) -> np.ndarray:
    """Return the number that a draw gives to the agent of each key, whatever the others get."""
    if draw.values:
        return np.array(draw.values)[(uniform(keys) * len(draw.values)).astype(int)]
    return _at(draw, fold(keys, int.from_bytes(sha256(name.encode()).digest()[:7])))


def extremes(draw: Draw) -> list[float]:
    """Return the least and the most that a draw can give."""
    if draw.values:
        return [min(draw.values), max(draw.values)]
    if draw.draw == "uniform" or draw.sd == 0:
        return _at(draw, _EXTREME_KEYS).tolist()
    return _linked(draw, np.array([-_HUGE, _HUGE])).tolist()


def read_attribute(draw: Draw, graph: Graph, needed: np.ndarray | bool) -> np.ndarray:
    """Return each agent's node attribute as a number, or NaN; raise if a `needed` one lacks it."""
    name = str(draw.attribute)
    if name not in graph.attributes:
        raise unknown("node attribute", name, graph.attributes)
    given = graph.attributes[name].tolist()
    values = np.array([_as_number(value) for value in given])
    for agent in np.flatnonzero(needed & np.isnan(values))[:1]:
        node, value = f'node "{graph.labels[agent]}"', given[agent]
        require(value is not None, f'{node} has no "{name}"; give it a number')
        raise InputError(f'{node} has {name} = "{value}"; give a number, with no thousands marks')
    return values


def _dealt(count: int, run_keys: np.ndarray, agents: np.ndarray) -> np.ndarray:
    """Return each agent's position, as [run, agent], in a list reshuffled when it runs out."""
    deals, deal = np.unique(agents // count, return_inverse=True)
    keys = agent_key(run_keys[:, None], DEALS, deals)
    return fold(keys[..., None], np.arange(count)).argsort()[:, deal, agents % count]


def _at(draw: Draw, keys: np.ndarray) -> np.ndarray:
    """Return the draw's value for each random key."""
    quantile, given = inside_unit(keys), draw.to_table()
    if draw.draw == "uniform":
        values = given["low"] + (given["high"] - given["low"]) * quantile
        return _linked(draw, values.clip(given["low"], given["high"]))
    standard = ndtri(quantile) if draw.draw == "normal" else stdtrit(draw.df, quantile)
    return _linked(draw, given["mean"] + given["sd"] * standard)


def _linked(draw: Draw, values: np.ndarray) -> np.ndarray:
    """Return the values after the draw's link function, if it has one."""
    if draw.link == "exp":
        return np.exp(values.clip(np.log(_TINY), np.log(_HUGE)))
    if not draw.link:
        return values
    low, high = (0.0, 1.0) if draw.draw == "uniform" else draw._ends
    return (low + (high - low) * expit(values).clip(_TINY, np.nextafter(1, 0))).clip(low, high)


def _as_number(value: Any) -> float:
    """Return a value as a finite float, or NaN if it is not clearly one."""
    if isinstance(value, str) and THOUSANDS.fullmatch(value.strip()):
        return nan  # it may be 1.2 or 1200, which is why a reader leaves it as text
    try:
        return float(value) if isfinite(float(value)) else nan
    except (TypeError, ValueError, OverflowError):
        return nan
