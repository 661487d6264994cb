"""Wraps a hook in a loop over lanes that hands it exactly the inputs it names."""

import dis
from collections import namedtuple
from dataclasses import dataclass
from itertools import pairwise
from math import log, nan
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from socialbandits.compiler import compile_source
from socialbandits.engine.pointers import address_of
from socialbandits.engine.state import WIDTH, Hooks, new_desk, new_minds
from socialbandits.fingerprints import names_used
from socialbandits.hooks import inputs_of
from socialbandits.policies.contract import ARM_INPUTS, LEARN_DRAW, PREPARE_DRAW
from socialbandits.randomness import fold


class NotCompilable(Exception):
    """numba cannot compile a user's hook; the Mesa engine can still run it."""


def _arm_inputs(arm: str) -> dict[str, str]:
    inputs = {name: f"minds.{name}[tile, {arm}, lane]" for name in ARM_INPUTS}
    return inputs | {
        "plays": f"np.int64({inputs['plays']})" if arm != ":" else inputs["plays"],
        "true_mean": f"minds.true_mean[minds.run[tile, lane], {arm}]",
    }


def _policy_inputs(arm: str, draw: object) -> dict[str, str]:
    return _arm_inputs(arm) | {
        "t": "t",
        "log_t": "log_t",
        "arms": "np.int64(minds.arms[tile, lane])",
        "degree": "minds.degree[tile, lane]",
        "neighbours": "np.int64(minds.neighbours[tile, lane])",
        "memory": "minds.memory[tile, lane, : self.memory_size_]",
        "key": f"fold(fold(minds.policy_key[tile, lane], t), {draw})",
    }


_PLAYED = {"arm": "np.int64(desk.action[lane])", "reward": "desk.reward[lane]"}
_INPUTS = {
    "prepare": _policy_inputs(":", PREPARE_DRAW),
    "choose": _policy_inputs(":", PREPARE_DRAW),
    "score": _policy_inputs("arm", "arm") | {"arm": "arm", "prepared": "desk.prepared[lane]"},
    "learn": _policy_inputs(":", LEARN_DRAW) | _PLAYED,
    "pay": _policy_inputs("desk.action[lane]", None)
    | _PLAYED
    | {"key": "fold(minds.reward_key[tile, lane], t)"},
    "worth": _policy_inputs(":", None)
    | {
        "their_plays": "minds.plays[other // WIDTH, :, other % WIDTH]",
        "their_wins": "minds.wins[other // WIDTH, :, other % WIDTH]",
        "is_candidate": "desk.pairs[pair, 2] == 1",
        "key": "desk.pairs[pair, 3]",
    },
}

# Unsigned indices spare numba a check for negative ones, which would stop vectorising.
_HEAD = """\
Parameters = namedtuple("Parameters", {names})

def entry(minds, desk, hooks, where):
    slot, tile, start, stop, arms, t = where
    self = Parameters({values})
    tile, lanes, log_t = np.uint64(tile), range(np.uint64(start), np.uint64(stop)), log(t)
"""
_LOOPS = {
    "prepare": """
    for lane in lanes:
        desk.prepared[lane] = {call}
""",
    "choose": """
    for lane in lanes:
        desk.prepared[lane] = {call}
    for arm in range(arms):
        for lane in lanes:
            desk.scores[arm, lane] = rate_choice(desk.prepared[lane], arm, len(desk.scores))
""",
    "score": """
    for arm in range(arms):
        for lane in lanes:
            desk.scores[arm, lane] = {call}
""",
    "learn": """
    for lane in lanes:
        {call}
""",
    "pay": """
    for lane in lanes:
        desk.reward[lane] = {call}
""",
    "worth": """
    for pair in lanes:
        tile, lane = divmod(np.uint64(desk.pairs[pair, 0]), WIDTH)
        other = np.uint64(desk.pairs[pair, 1])
        desk.worth[pair] = {call}
""",
}
_PASSES = (("prepare", "choose", "score", "pay", "worth"), ("learn",))


def _rate_choice(chosen: float, arm: int, arms: int) -> float:
    is_an_arm = 0 <= chosen < arms and chosen == int(chosen)
    return (1.0 if arm == chosen else 0.0) if is_an_arm else nan


_SCOPE = {
    "namedtuple": namedtuple,
    "np": np,
    "log": log,
    "fold": fold,
    "rate_choice": _rate_choice,
    "WIDTH": np.uint64(WIDTH),
}


@dataclass
class _Packed:
    """A component's parameters as two lists of numbers, and the code that reads each back."""

    reals: list[float]
    integers: list[int]
    readers: dict[str, str]

    def add(self, name: str, value: Any) -> None:
        self.readers[name] = self._reader(name, value)

    def _reader(self, name: str, value: Any) -> str:
        if isinstance(value, Integral | np.bool_):
            self.integers.append(int(value))
            test = " != 0" if isinstance(value, bool | np.bool_) else ""
            return f"hooks.integers[slot, {len(self.integers) - 1}]{test}"
        if isinstance(value, Real):
            self.reals.append(float(value))
            return f"hooks.reals[slot, {len(self.reals) - 1}]"
        array = np.asarray(value, object)
        if array.ndim != 1 or not all(isinstance(item, Real) for item in array):
            raise NotCompilable(
                f"self.{name} is a {type(value).__name__}, and compiled hooks can use only "
                "numbers and flat sequences of numbers from self"
            )
        # Sequences are stored last and found by their bounds, so no length is ever compiled in.
        self.integers += [0, 0]
        at = len(self.integers) - 2
        whole = all(isinstance(item, Integral) for item in array)
        self._sequences.append((at, self.integers if whole else self.reals, array.tolist()))
        bounds = f"hooks.integers[slot, {at}] : hooks.integers[slot, {at + 1}]"
        return f"hooks.{'integers' if whole else 'reals'}[slot, {bounds}]"

    def __post_init__(self) -> None:
        self._sequences: list[tuple[int, list, list]] = []

    def close(self) -> None:
        for at, store, items in self._sequences:
            self.integers[at : at + 2] = len(store), len(store) + len(items)
            store += items


def _attributes_of_self(method: FunctionType) -> list[str]:
    """The names that a hook reads from self; all it might, if it passes self along."""
    steps = [step for step in dis.get_instructions(method) if step.opname != "EXTENDED_ARG"]
    names = []
    for step, following in pairwise(steps):
        loaded = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if "LOAD" in step.opname and "CONST" not in step.opname and "self" in loaded:
            if loaded[-1] != "self" or following.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
                return ["*", *names_used(method.__code__)]
            names.append(following.argval)
    return names


def _pack(component: Any, arms: int) -> _Packed:
    packed = _Packed([], [], {})
    size = component.memory_size(arms) if hasattr(component, "memory_size") else 0
    packed.add("memory_size_", size)
    methods = [getattr(type(component), hook) for hook in _LOOPS if hasattr(component, hook)]
    names = {name for method in methods for name in _attributes_of_self(method)}
    if "*" in names:
        names |= {field.name for field in component.parameters()}
    for name in sorted(names):
        if name.startswith("_"):
            raise NotCompilable(f"compiled hooks cannot read self.{name}; drop the underscore")
        if hasattr(component, name):
            packed.add(name, getattr(component, name))
    packed.close()
    return packed


def compile_pass(component: Any, hooks: tuple[str, ...], readers: dict[str, str]) -> Any:
    owner = type(component)
    source = _HEAD.format(names=list(readers), values=", ".join(readers.values()))
    for hook in hooks:
        inputs = (_INPUTS[hook][name] for name in inputs_of(owner, hook))
        source += _LOOPS[hook].format(call=f"{hook}({', '.join(['self', *inputs])})")
    scope = _SCOPE | {hook: getattr(owner, hook) for hook in hooks}
    example = (new_minds(0, 1, 0, 0, False), new_desk(1, 0), _hooks([], 0), (0,) * 6)
    try:
        return compile_source(source, scope, example, checked=True)
    except Exception as error:  # numba signals unsupported code with many types
        raise NotCompilable(_reason(error)) from error


def _reason(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines()]
    telling = [line for line in lines if line and not line.startswith(("Failed in", "\x1b"))]
    kind = "numba says" if isinstance(error, NumbaError) else type(error).__name__
    return f"{kind}: {' '.join(telling[:2])[:240]}"


def compile_passes(component: Any, arms: int) -> tuple[list[Any], _Packed]:
    """The machine code of a component's two passes (None where it has none), and its values."""
    try:
        packed = _pack(component, arms)
        present = [tuple(hook for hook in hooks if hasattr(component, hook)) for hooks in _PASSES]
        return [compile_pass(component, h, packed.readers) if h else None for h in present], packed
    except NotCompilable as error:
        raise NotCompilable(
            f'{component.role} "{component.kind}" cannot be compiled ({error})'
        ) from error.__cause__


def compile_hooks(components: list[Any], policies: int, arms: int) -> Hooks:
    """`components` are the policies, then the bandit, then the rewiring rule if there is one."""
    return _hooks([compile_passes(component, arms) for component in components], policies)


def _hooks(rows: list[tuple[list[Any], _Packed]], policies: int) -> Hooks:
    address = np.zeros((len(rows), 2), np.int64)
    reals = np.zeros((len(rows), max((len(row[1].reals) for row in rows), default=0)))
    integers = np.zeros((len(rows), max((len(row[1].integers) for row in rows), default=0)), int)
    for slot, (passes, packed) in enumerate(rows):
        address[slot] = [address_of(code) if code else 0 for code in passes]
        reals[slot, : len(packed.reals)] = packed.reals
        integers[slot, : len(packed.integers)] = packed.integers
    return Hooks(address, reals, integers, bandit=policies, rule=policies + 1)
