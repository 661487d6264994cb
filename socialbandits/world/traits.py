"""How the agents of a setting differ: by traits, and by the drawn parameters of their policies."""

from collections.abc import Mapping, Sequence
from math import inf
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from socialbandits.core.components import parameter_values
from socialbandits.core.graph import Graph
from socialbandits.errors import InputError, located, require
from socialbandits.world.drawn_values import drawn_values, extremes, read_attribute, values_for
from socialbandits.world.draws import Draw, as_draw
from socialbandits.world.hook_inputs import INPUTS, SHARED_NAMES, THEIR
from socialbandits.world.policy import (
    DrawAltered,
    Policy,
    draws_of,
    for_agent,
    has_own_checks,
    is_whole_parameter,
)

# A trait is a column of the agents' table, beside the swept keys.
_COLUMNS = {"condition", "point", "run", "label", "group", "degree", "followers", "regret"}
_COLUMNS |= {"favourite_arm", "last_arm", "adopted_round", "parent", "followers_at_start"}
_COLUMNS |= {"rounds", "runs", "seed", "policy", "network", "bandit", "rewiring", "observation"}
_COLUMNS |= {"world_number", "share_of_follows"}
_TAKEN = INPUTS.keys() - SHARED_NAMES
_TAKEN |= {"traits", "rule", "new_arm", "kind", "name", "path", "draw", "attribute"}
_REFUSALS = (ValueError, ArithmeticError, AssertionError)  # by a policy's checks


class _Source(NamedTuple):
    """Says which draw gives some agents the trait `name`."""

    name: str
    draw: Draw
    group: int | None  # whose policy has it as a parameter; None for a trait of everyone


def as_traits(given: Any) -> dict[str, Draw]:
    """Return a user's traits as `Draw`s by name, or raise `InputError`.

    A plain number stands for a trait that all agents have alike.
    """
    require(
        isinstance(given, Mapping | None),
        f'traits is {given!r}; it should be a table, as in {{ quality = {{ draw = "uniform" }} }}',
    )
    traits = {}
    for name, value in (given or {}).items():
        require(
            isinstance(name, str) and name.isidentifier(),
            f"a trait is named {name!r}; use only letters, digits and underscores",
        )
        require(
            name not in _COLUMNS | _TAKEN,
            f'a trait is named "{name}", which is already a column, a key or an input; rename it',
        )
        require(
            not name.startswith(THEIR),
            f'a trait is named "{name}", but {THEIR} asks for another agent\'s trait; rename it',
        )
        with located(f"traits.{name}"):
            is_number = isinstance(value, Real)
            traits[name] = Draw("uniform", low=value, high=value) if is_number else as_draw(value)
    return dict(sorted(traits.items()))


class Traits:
    """Checks and draws every number that differs between the agents of one setting.

    Attributes:
        names: The declared traits, and then the drawn parameters.
    """

    def __init__(self, declared: Mapping[str, Draw], policies: Sequence[Policy]) -> None:
        self._policies = policies
        self._sources = [_Source(name, draw, None) for name, draw in declared.items()]
        for group, policy in enumerate(policies):
            _check_names(policy, declared)
            _check_alike(policy)
            self._sources += [_Source(*each, group) for each in draws_of(policy).items()]
        self.names = list(dict.fromkeys(source.name for source in self._sources))

    def examples(self, graph: Graph, may_join: np.ndarray) -> list[list[Policy]]:
        """Return, for each group, its policy with the least and the most that agents can be given.

        Making them checks every range. `may_join` is [group, agent].
        """
        ends: list[dict[str, list[float]]] = [{} for _ in self._policies]
        for name, draw, group in self._sources:
            needed = np.ones(graph.agents, bool) if group is None else may_join[group]
            with located(f"traits.{name}" if group is None else f"policy.{name}"):
                values = (
                    read_attribute(draw, graph, needed)[needed]
                    if draw.attribute
                    else extremes(draw)
                )
                if group is not None and len(values):
                    _check_whole(self._policies[group], name, draw, values)
                    ends[group][name] = [min(values), max(values)]
        return list(map(_at_extremes, self._policies, ends))

    def values(
        self, keys: np.ndarray, graphs: Sequence[Graph], membership: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Draw each trait and drawn parameter, as [run, agent]; NaN where a policy lacks it."""
        found = {name: self.fixed(name)[membership] for name in self.names}
        for name, draw, group in self._sources:
            has_it = np.ones(membership.shape, bool) if group is None else membership == group
            if draw.attribute:
                read = {graph: read_attribute(draw, graph, needed=False) for graph in set(graphs)}
                values = np.array([read[graph] for graph in graphs])
            else:
                values = drawn_values(draw, name, keys, np.arange(membership.shape[1]))
            np.copyto(found[name], values, where=has_it)
        self._check_agents(found, membership)
        return found

    @property
    def drawn(self) -> list[str]:
        """Return the names of those that are drawn at random, and not read from the graph."""
        return list(dict.fromkeys(each.name for each in self._sources if each.draw.draw))

    def afresh(self, before: np.ndarray, keys: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Draw newcomers' traits, as [newcomer, trait]. Those read from a node stay as `before`."""
        found = dict(zip(self.names, before.T.copy(), strict=True))
        for name, draw, group in self._sources:
            if draw.draw:
                has_it = slice(None) if group is None else groups == group
                found[name][has_it] = values_for(draw, name, keys[has_it])
        self._check_agents(found, groups)
        return np.column_stack(list(found.values()))

    def _check_agents(self, found: dict[str, np.ndarray], groups: np.ndarray) -> None:
        """Raise `InputError` if a user's policy refuses the numbers of any of these agents."""
        for group, policy in enumerate(self._policies):
            if draws_of(policy) and has_own_checks(policy):
                _check_each_agent(policy, {k: v[groups == group] for k, v in found.items()})

    def fixed(self, name: str) -> np.ndarray:
        """Return each group's parameter of that name where it is a plain number, and else NaN."""
        values = [parameter_values(policy).get(name) for policy in self._policies]
        return np.array([value if isinstance(value, Real) else np.nan for value in values], float)

    @property
    def attributes(self) -> set[str]:
        """Return the node attributes that traits and parameters are read from."""
        return {source.draw.attribute for source in self._sources if source.draw.attribute}


def _check_names(policy: Policy, declared: Mapping[str, Draw]) -> None:
    """Raise `InputError` if a parameter's name clashes with a trait or a column."""
    for name, value in parameter_values(policy).items():
        require(
            name not in declared or value == declared[name],
            f'the trait "{name}" would not set the parameter of that name in {policy.kind}; '
            f"to set it, write the draw as policy.{name}, and otherwise rename the trait",
        )
        require(
            name not in _COLUMNS or not isinstance(value, Draw),
            f'policy.{name} cannot be drawn, since the agents\' table has a column "{name}"; '
            "rename the parameter",
        )


def _check_alike(policy: Policy) -> None:
    """Raise `InputError` if a policy's memory or opening depends on a drawn parameter."""
    try:
        if draws_of(policy):
            int(policy.memory_size(1) + policy.opening + policy.scripted)
    except TypeError:
        raise InputError(
            f"the slots or the opening of {policy.kind} depend on a drawn parameter; they must be "
            "the same for all its agents"
        ) from None


def _check_whole(policy: Policy, name: str, draw: Draw, values: Any) -> None:
    """Raise `InputError` if a whole-number parameter could be given a fraction."""
    require(
        not is_whole_parameter(policy, name) or (draw.attribute and not (values % 1).any()),
        "it takes whole numbers; give a node attribute that holds only those",
    )


def _check_each_agent(policy: Policy, traits: dict[str, np.ndarray]) -> None:
    """Raise `InputError` if a user's policy refuses the numbers drawn for any one agent."""
    draws = draws_of(policy)
    for values in zip(*(traits[name] for name in draws), strict=True):
        own = dict(zip(draws, values, strict=True))
        try:
            for_agent(policy, own)
        except _REFUSALS as error:
            given = ", ".join(f"{name} = {value:g}" for name, value in own.items())
            raise InputError(f"{policy.kind} refused an agent's {given} ({error})") from None


def _at_extremes(policy: Policy, ends: dict[str, list[float]]) -> list[Policy]:
    """Return the policy at the low and the high ends of its draws, or raise if they are refused."""
    draws = draws_of(policy)
    if not ends:
        return [] if draws else [policy]
    try:
        return [for_agent(policy, {k: both[end] for k, both in ends.items()}) for end in (0, 1)]
    except DrawAltered:
        raise
    except _REFUSALS as error:
        named = [name for name in ends if str(error).startswith(f"policy.{name} ")] or list(ends)
        spans = " and ".join(_span(name, draws[name], ends[name]) for name in named)
        fix = 'narrow the draw, or give it link = "exp" (above 0) or "logistic" (0 to 1)'
        if all(draws[name].attribute for name in named):
            fix = "rescale the attribute"
        raise InputError(f"{spans}, which is out of range ({_limit(error)}); {fix}") from None


def _span(name: str, draw: Draw, ends: list[float]) -> str:
    """Return the words for the range that a drawn parameter can take."""
    low, high = (f"{end * inf if abs(end) > 1e200 else round(end, 12):.6g}" for end in ends)
    source = f'the attribute "{draw.attribute}"' if draw.attribute else f"a {draw.draw} draw"
    return f"policy.{name} can be from {low} to {high} by {source}"


def _limit(error: Exception) -> str:
    """Return the last clause of an error's message, which states the limit."""
    return str(error).rpartition("; ")[2] or type(error).__name__
