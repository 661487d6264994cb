"""Calls hooks from Python, with their inputs taken from a `Mind`."""

from collections.abc import Callable, Mapping
from functools import cache
from math import isnan
from typing import Any, NoReturn

from socialbandits.core.components import Component
from socialbandits.world.binder import OF_A_PAIR, Binder, formulas
from socialbandits.world.hook_inputs import INPUTS, THEIR, Input
from socialbandits.world.hooks import RETURNED_NAN, hook_error, is_by_ratios

_RESULTS = {
    "score": "[float({call}) for arm in range(mind.arms)]",
    "probability": "[float({call}) for arm in range(mind.arms)]",
    "probabilities": "{call}",
    "learn": "{call}",
}


class ReadOnly(list):
    """Holds a copy of an input, and raises if a hook writes to it."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        """Raise `TypeError`, saying where a hook may write instead."""
        raise TypeError(
            "inputs are read-only; work on a copy, or keep state in memory. "
            "A policy that is fitted may write to that only in prepare and learn"
        )

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse

    def __reduce__(self) -> tuple:
        """Copy and pickle as a plain list, which can be written to."""
        return list, (list(self),)


class _MindBinder(Binder):
    """Binds inputs from `mind`, or from the dict `given`. Each is fetched once, before the call."""

    def __init__(self, supplied: tuple[str, ...] = (), in_ticks: bool = False) -> None:
        super().__init__()
        self.fetched: dict[str, str] = {}
        self._supplied, self._in_ticks = supplied, in_ticks
        for name in supplied:
            if name in INPUTS and not INPUTS[name].per_arm:
                self.given[name] = self._once(name, f"given[{name!r}]")

    @property
    def round_key(self) -> str:  # type: ignore[override]
        return self._once("_round_key", "fold(mind.policy_key, mind.round)")

    def read(self, row: Input, arm: str) -> str:
        return self._whole(row) + (f"[{arm}]" if row.per_arm else "")

    def formula(self, row: Input, arm: str) -> str:
        code = super().formula(row, arm)
        return code if row.per_arm or row.after_play else self._once(row.name, code)

    def sequence(self, row: Input) -> str:
        code = self._whole(row)
        if row.formula:
            code = f"[{self.formula(row, 'each')} for each in range(len(mind.plays))]"
        return self._once(f"_all_{row.name}", self.read_only(code))

    def read_only(self, code: str) -> str:
        return f"mind.as_sequence({code})"

    def _whole(self, row: Input) -> str:
        """Return the code for an input, with all its arms."""
        name = row.name
        if name in self._supplied:
            return self._once(name, f"given[{name!r}]")
        if row.is_trait and row.other:
            trait = f"self._input_for({name!r}).removeprefix({THEIR!r})"
            return self._once(name, f"given['other'].traits[{trait}]")
        if row.is_trait:
            return self._once(name, f"mind.traits[{name!r}]")
        if row.other:
            return self._once(name, f"given['other'].{row.other}")
        if row.weighted and self._in_ticks:
            return self._once(name, f"mind.in_ticks({name!r})")
        return f"mind.{name}" if row.formula else self._once(name, f"mind.{name}")

    def _once(self, name: str, code: str) -> str:
        """Return the name of a local that is set to some code before the call."""
        self.fetched.setdefault(f"{name}_", code)
        return f"{name}_"

    def function(self, arguments: str, body: list[str], **scope: Any) -> Callable:
        """Return a function that fetches the inputs, and then runs some lines."""
        lines = [f"{name} = {code}" for name, code in self.fetched.items()]
        scope |= formulas()
        exec("\n    ".join([f"def bound({arguments}):", *lines, *body]), scope)
        return scope["bound"]


@cache
def _bound(owner: Any, method: Any, hook: str, is_scaled: bool, *supplied: str) -> Callable:
    """Return a function of (self, mind, given) that calls a hook."""
    binder = _MindBinder(supplied, is_scaled and is_by_ratios(owner, hook))
    if hook == "pay":  # the arms go by the world's round, and not by an agent's own clock
        binder.given["t"] = "mind.round"
    if "pair" in supplied:
        binder.given |= OF_A_PAIR | {"t": binder.given["round"]}
        binder.fetched |= {"world": "given['world']", "pair": "given['pair']"}
    call = binder.call(owner, hook, arm=binder.given.get("arm", "arm"))
    result = _RESULTS.get(hook, "float({call})").format(call=call)
    return binder.function("self, mind, given", [f"return {result}"], **{hook: method})


def call_hook(component: Component, hook: str, mind: Any, given: Mapping[str, Any] = {}) -> Any:
    """Call a hook, with the inputs in `given` and all others from the mind.

    `score` and `probability` give a list, with a result for each known arm. A rule or a
    recommender must be given the `round`, the `world`, the `pair` and the `other` agent's mind.
    """
    owner: Any = type(component)
    bound = _bound(owner, getattr(owner, hook), hook, mind.scale != 1, *given)
    try:
        result = bound(component, mind, given)
    except Exception as error:
        raise hook_error(component, given.get("round", mind.round), error) from error
    if hook == "score":
        is_nan = isnan(sum(result)) and any(map(isnan, result))
    else:
        is_nan = hook == "worth" and isnan(result)
    if is_nan:
        raise hook_error(component, given.get("round", mind.round), RETURNED_NAN)
    return result


class _Attributes(Binder):
    """Binds inputs to a mind's attributes as they are at each moment, so they can be written."""

    def read(self, row: Input, arm: str) -> str:
        return f"mind.{row.name}" + (f"[{arm}]" if row.per_arm else "")


def _function_of_mind(arguments: str, lines: list[str]) -> Callable:
    """Return a function of a mind and these further arguments, which runs some lines."""
    return _MindBinder().function(f"mind, {arguments}", lines)


def formula_of(row: Input) -> Callable:
    """Return a function from a mind to an input that is a formula; a list if it is per arm."""
    code = _Attributes().formula(row, "arm")
    every = f"[{code} for arm in range(len(mind.plays))]" if row.per_arm else code
    return _function_of_mind("", [f"return {every}"])


count_play = _function_of_mind("arm, reward", _Attributes({"reward": "reward"}).count_play())
