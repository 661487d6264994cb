"""Calls hooks from Python, with their inputs taken from a `Mind`."""

from collections.abc import Callable
from functools import cache
from math import isnan
from typing import Any, NoReturn

from socialbandits.world.binder import OF_A_PAIR, Binder, formulas
from socialbandits.world.hook_inputs import INPUTS, REWIRING_HOOKS, THEIR, Input
from socialbandits.world.hooks import RETURNED_NAN, hook_error, is_by_ratios

_FOR_EACH_ARM = """result = []
    for arm in range(mind.arms):
        result.append(float({call}))"""
_RESULTS = {
    **dict.fromkeys(("score", "probability"), _FOR_EACH_ARM),
    **dict.fromkeys(("probabilities", "learn"), "result = {call}"),
}
_IS_NAN = {"score": "isnan(sum(result)) and any(map(isnan, result))", "worth": "isnan(result)"}
_BODY = """\
try:
    {result}
except Exception as error:
    raise hook_error(self, {round}, error) from error
if {is_nan}:
    raise hook_error(self, {round}, RETURNED_NAN)
return result"""
_SUPPLIED = {  # by whoever calls the hook; `other` is the other agent's mind
    "probabilities": ("chances",),
    "learn": ("arm", "reward"),
    "pay": ("arm", "true_mean", "key"),
    **dict.fromkeys(REWIRING_HOOKS, ("round", "world", "pair", "other")),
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
    """Binds inputs from further arguments, or from `mind`, which is read before the call."""

    def __init__(self, supplied: tuple[str, ...] = (), in_ticks: bool = False) -> None:
        super().__init__()
        self.fetched: dict[str, str] = {}
        self._supplied, self._in_ticks = supplied, in_ticks
        for name in supplied:
            if name in INPUTS and not INPUTS[name].per_arm:
                self.given[name] = name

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
            return name
        if row.is_trait and row.other:
            trait = f"self._input_for({name!r}).removeprefix({THEIR!r})"
            return self._once(name, f"other.traits[{trait}]")
        if row.is_trait:
            return self._once(name, f"mind.traits[{name!r}]")
        if row.other:
            return self._once(name, f"other.{row.other}")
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
    """Return a function of (self, mind, *supplied) that calls a hook, and words its errors."""
    binder = _MindBinder(supplied, is_scaled and is_by_ratios(owner, hook))
    if hook == "pay":  # the arms go by the world's round, and not by an agent's own clock
        binder.given["t"] = "mind.round"
    if "pair" in supplied:
        binder.given |= OF_A_PAIR | {"t": "round"}
    call = binder.call(owner, hook)
    body = _BODY.format(
        result=_RESULTS.get(hook, "result = float({call})").format(call=call),
        is_nan=_IS_NAN.get(hook, "False"),
        round="round" if "round" in supplied else "mind.round",
    )
    scope = {hook: method, "hook_error": hook_error, "isnan": isnan, "RETURNED_NAN": RETURNED_NAN}
    return binder.function(", ".join(["self", "mind", *supplied]), body.splitlines(), **scope)


class Callers(dict):
    """Holds functions that call hooks in Python, by the class, the hook and the mind's `scale`.

    Each takes the component, a mind, and the inputs that `_SUPPLIED` lists. `score` and
    `probability` give a list, with a result for each known arm.
    """

    def __missing__(self, key: tuple[Any, str, float]) -> Callable:
        owner, hook, scale = key
        supplied = _SUPPLIED.get(hook, ())
        self[key] = _bound(owner, getattr(owner, hook), hook, scale != 1, *supplied)
        return self[key]

    def __reduce__(self) -> tuple:
        """Copy and pickle as empty, since generated functions cannot be pickled."""
        return Callers, ()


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
