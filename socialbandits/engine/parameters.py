"""Packs a component's attributes into arrays, so that a new value needs no compiling."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.introspection import names_used, reach
from socialbandits.world.bandit import Bandit
from socialbandits.world.hook_inputs import input_named
from socialbandits.world.hooks import hook_methods, inputs_of
from socialbandits.world.policy import Policy, draws_of, has_own_checks, is_whole_parameter


class Parameters:
    """Packs the attributes that a component's compiled hooks read from `self`.

    Attributes:
        reals: The component's row of `Hooks.reals`.
        integers: Its row of `Hooks.integers`.
        readers: For each attribute, the code that reads it back from those rows.
        own: For each trait, the code that reads one lane's value.
        theirs: The same for each argument by which a rule asks for the other agent's trait.
        drawn: The same for those of its parameters that differ between agents.
        left_out: The attributes that its hooks mention and that cannot be packed, with why.
    """

    def __init__(
        self, component: Component, arms: int, traits: Sequence[str], methods: Sequence[Any] = ()
    ) -> None:
        """Pack what `methods` mention; by default, the hooks that run in play."""
        self.reals: list[float] = []
        self.integers: list[int] = []
        self.readers: dict[str, str] = {}
        self.left_out: dict[str, str] = {}
        self._sequences: list[tuple[int, list, list]] = []
        self._add(
            "memory_size_", component.memory_size(arms) if isinstance(component, Policy) else 0
        )
        if isinstance(component, Bandit):
            for name, value in zip(("low_", "high_", "step_"), component._rounding, strict=False):
                self._add(name, value)
        self.own = {name: f"minds.traits[tile, {place}, lane]" for place, name in enumerate(traits)}
        self.theirs = {
            argument: f"minds.traits[their_tile, {traits.index(row.other)}, their_lane]"
            for argument in inputs_of(type(component), "worth")
            if (row := input_named(component._input_for(argument))).other in traits
        }
        self.drawn: dict[str, str] = {}
        for name in _names_mentioned(component, methods or hook_methods(component)):
            self._add_attribute(component, name)
        # Sequences are stored last and found by their bounds, so no length is ever compiled in.
        for bounds, store, items in self._sequences:
            self.integers[bounds : bounds + 2] = len(store), len(store) + len(items)
            store += items

    def _add_attribute(self, component: Component, name: str) -> None:
        """Pack one attribute, or note that it differs between agents or cannot be packed."""
        draws = draws_of(component)
        if name in draws:
            is_whole = is_whole_parameter(component, name)
            self.drawn[name] = f"np.int64({self.own[name]})" if is_whole else self.own[name]
        elif draws and _may_be_derived(component, name):
            self.left_out[name] = (
                f"self.{name} may be worked out from a drawn parameter, which differs between "
                "agents; work it out inside the hook"
            )
        elif hasattr(component, name):
            self._add(name, getattr(component, name))

    def _add(self, name: str, value: Any) -> None:
        """Store a number or a flat sequence, with the code that reads it; else note why not."""
        if name.startswith("_"):
            self.left_out[name] = f"compiled hooks cannot read self.{name}; drop the underscore"
        elif isinstance(value, bool | np.bool_):
            self.readers[name] = f"{self._integer(int(value))} != 0"
        elif _is_whole(value):
            self.readers[name] = self._integer(int(value))
        elif _is_real(value):
            self.reals.append(float(value))
            self.readers[name] = f"hooks.reals[row, {len(self.reals) - 1}]"
        elif (items := _flat_numbers(value)) is not None:
            whole = all(map(_is_whole, items))
            self._sequences.append(
                (len(self.integers), self.integers if whole else self.reals, items)
            )
            bounds = f"{self._integer(0)} : {self._integer(0)}"
            store = "integers" if whole else "reals"
            self.readers[name] = f"read_only(hooks.{store}[row, {bounds}])"
        else:
            self.left_out[name] = (
                f"self.{name} is a {type(value).__name__}, and compiled hooks can use only "
                "64-bit numbers and flat sequences of them from self"
            )

    def _integer(self, value: int) -> str:
        """Store a whole number, and return the code that reads it back."""
        self.integers.append(value)
        return f"hooks.integers[row, {len(self.integers) - 1}]"


def _names_mentioned(component: Component, methods: Sequence[Any]) -> list[str]:
    """Return every global and attribute named in these methods or their helpers."""
    functions = [function for method in methods for function, _ in reach(method, component)]
    return sorted({name for function in functions for name in names_used(function.__code__)})


def _may_be_derived(component: Component, name: str) -> bool:
    """Return whether an agent's own copy of the policy could hold another value under this name."""
    owner = type(component)
    if name in [field.name for field in component.parameters()]:
        return False
    is_constant = hasattr(owner, name) and not hasattr(getattr(owner, name), "__get__")
    return not is_constant or has_own_checks(component)


def _is_whole(value: Any) -> bool:
    """Return whether a value is an integer that fits in 64 bits."""
    return isinstance(value, Integral) and -(2**63) <= int(value) < 2**63


def _is_real(value: Any) -> bool:
    """Return whether a value is a number that compiled code can hold."""
    return _is_whole(value) if isinstance(value, Integral) else isinstance(value, Real)


def _flat_numbers(value: Any) -> list | None:
    """Return a flat sequence of numbers as a list, or None for anything else."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | range) and all(map(_is_real, value)):
        return list(value)
    return None
