"""Writes the loops that hand a hook its inputs, from the table of inputs.

For Target-UCB's `score` the loop comes out like this:

    for arm in range(arms):
        for lane in lanes:
            put_score(scratch, arm, lane, score(self, minds.mean[tile, arm, lane], …, log_t))
"""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from math import nan
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from socialbandits.engine.argmax import (
    clear_best,
    is_close,
    list_unsure,
    near_best_from,
    put_score,
)
from socialbandits.engine.parameters import Parameters
from socialbandits.engine.scoring import EXACTLY, by_drafts
from socialbandits.engine.state import WIDTH
from socialbandits.jit.hook_pointers import read_only, stack_row
from socialbandits.jit.intrinsics import in_vectors
from socialbandits.world.bandit import rounded_reward
from socialbandits.world.binder import CHOICE_DRAW, OF_A_PAIR, Binder, formulas
from socialbandits.world.hook_inputs import INPUTS, KEPT, REPAY, Input, sources_of
from socialbandits.world.hooks import inputs_of, is_by_ratios
from socialbandits.world.probabilities import drawn_arm

_ROUND_KEY = "fold(minds.policy_key[tile, lane], t)"


class Form(NamedTuple):
    """Says how a setting keeps its inputs."""

    scaled: bool = False  # a tick may differ from a weight of 1
    own_clocks: bool = False  # `t` is each lane's own, and some lanes may rest


# Unsigned indices spare numba a check for negative ones, which would stop vectorising.
_HEAD = """\
Parameters = namedtuple("Parameters", {names})

def entry(minds, scratch, hooks, world, where):
    row, tile, start, stop, arms, t = where
    self = Parameters({values})
    tile, lanes = np.uint64(tile), range(np.uint64(start), np.uint64(stop))
"""
_KEY_THE_ROUND = f"""
    for lane in lanes:
        scratch.round_key[lane] = {_ROUND_KEY}
"""
_OF_THE_CLOCK = """
    {name}_row = stack_row()
    for lane in lanes:
        clock = np.uint32(minds.clock[tile, lane])
        {name}_row[lane] = {name}_table[clock] if clock < len({name}_table) else {value}
"""
_OVER_PAIRS = """
    for pair in lanes:
        own, other = np.uint64(world.pairs.own[pair]), np.uint64(world.pairs.other[pair])
        tile, lane = divmod(np.uint64(world.agents.lane[own]), WIDTH)
        their_tile, their_lane = divmod(np.uint64(world.agents.lane[other]), WIDTH)
{fill}        world.pairs.worth[pair] = {call}
"""
_DRAWING = f"""\
        key = fold({_ROUND_KEY}, {CHOICE_DRAW})
        scratch.prepared[lane] = drawn_arm(scratch.chances, arms, key)
"""
_RATE_CHOICES = EXACTLY.format(call="rate_choice(scratch.prepared[lane], arm, len(scratch.scores))")
_PAYING = """
    paid = stack_row()
    for lane in lanes:
        paid[lane] = {call}
    for lane in lanes:
        scratch.reward[lane] = paid[lane]
"""
_LOOPS = {
    "prepare": """
    for lane in lanes:
{fill}        scratch.prepared[lane] = {call}
""",
    "choose": """
    for lane in lanes:
{fill}        scratch.prepared[lane] = {call}
"""
    + _RATE_CHOICES,
    "probability": """
    for lane in lanes:
{fill}        for arm in range(arms):
            scratch.chances[arm] = {call}
"""
    + _DRAWING
    + _RATE_CHOICES,
    "probabilities": """
    for lane in lanes:
{fill}        clear(scratch.chances)
        {call}
"""
    + _DRAWING
    + _RATE_CHOICES,
    "score": EXACTLY,
    "learn": """
    for lane in lanes:
        if not scratch.is_playing[lane]:
            continue
{fill}        {call}
""",
    "pay": _PAYING,
    REPAY: _PAYING,
    "worth": _OVER_PAIRS
    + """\
        if np.isnan(world.pairs.worth[pair]):
            raise FloatingPointError
""",
    "exposure": _OVER_PAIRS,
}
# A sequence that is not kept as the hook needs it is first worked out in a spare row.
_FILL = """\
for each in range(len(scratch.scores)):
    scratch.spare[{place}, each] = {value}
"""

# What each hook's caller supplies, as `given` does in Python.
_PLAYED = {"arm": "np.int64(scratch.action[lane])", "reward": "scratch.reward[lane]"}
_MEMORY = "minds.memory[tile, lane, : self.memory_size_]"
_GIVEN = {
    "score": {"key": "fold(scratch.round_key[lane], arm)"},
    "learn": _PLAYED,
    "pay": {"key": "fold(minds.reward_key[tile, lane], t)", **_PLAYED},
    REPAY: _PLAYED,
    "worth": OF_A_PAIR,
    "exposure": OF_A_PAIR,
}


def _rate_choice(chosen: float, arm: int, arms: int) -> float:
    """Return 1 if `arm` is the chosen one and else 0, or NaN if `chosen` is not an arm."""
    is_an_arm = 0 <= chosen < arms and chosen == int(chosen)
    return (1.0 if arm == chosen else 0.0) if is_an_arm else nan


def _clear(row: np.ndarray) -> None:
    """Set a row to zeros."""
    for place in range(len(row)):
        row[place] = 0.0


class _LaneBinder(Binder):
    """Binds inputs from one lane of the minds' arrays.

    Attributes:
        fill: The code that must come before a call, to fill any spare rows.
    """

    round_key = _ROUND_KEY

    def __init__(self, given: dict[str, str], form: Form) -> None:
        clock = "np.int64(minds.clock[tile, lane])" if form.own_clocks else "t"
        own = {
            "memory": _MEMORY,
            "prepared": "scratch.prepared[lane]",
            "chances": "scratch.chances",
        }
        super().__init__({"round": "t", "t": clock} | own | given)
        self._in_units, self.fill = form.scaled, ""

    def read(self, row: Input, arm: str) -> str:
        if row.name == "true_mean":
            return f"world.means.mean[minds.row[tile, lane], {arm}]"
        kept = INPUTS[row.other or row.name]
        if self._in_units and kept.weighted:
            return f"({self.cell(row, arm)} / minds.scale[tile, lane])"
        return f"np.int64({self.cell(row, arm)})" if kept.kept == "int32" else self.cell(row, arm)

    def cell(self, row: Input, arm: str) -> str:
        tile, lane = ("their_tile", "their_lane") if row.other else ("tile", "lane")
        place = f"{tile}, {arm}, {lane}" if row.per_arm else f"{tile}, {lane}"
        return f"minds.{row.other or row.name}[{place}]"

    def sequence(self, row: Input) -> str:
        if not (row.formula or (self._in_units and row.weighted)):
            return self.read_only(
                self.cell(row, ":") if row.name != "true_mean" else self.read(row, ":")
            )
        place = self.fill.count("scratch.spare")
        self.fill += _FILL.format(place=place, value=self.value(row.name, "each"))
        return self.read_only(f"scratch.spare[{place}]")


def pass_source(
    owner: type, hooks: list[str], parameters: Parameters, form: Form, drafts: int
) -> str:
    """Return the source of a function `entry` that runs some hooks, in turn, over lanes.

    `drafts` is how many times a score is drafted before it is taken exactly.
    """
    shared = parameters.readers | dict.fromkeys(parameters.drawn, "0")
    source = _HEAD.format(names=list(shared), values=", ".join(shared.values()))
    own = (parameters.drawn.get(name, f"self.{name}") for name in shared)
    self = f"Parameters({', '.join(own)})" if parameters.drawn else "self"
    traits = {name: code for name, code in parameters.own.items() if name not in INPUTS}
    prelude, once = _of_the_clock(owner, hooks, form)
    source += prelude
    for hook in hooks:
        given = _GIVEN.get(hook, {}) | once | traits | parameters.theirs
        loop = _LOOPS[hook]
        if drafts and hook == "score":  # it may run twice, so it must not write
            loop, given["memory"] = by_drafts(twice=drafts > 1), f"read_only({_MEMORY})"
        if hook == "score" and "key" in inputs_of(owner, hook):
            source += _KEY_THE_ROUND
        binder = _LaneBinder(
            given, form._replace(scaled=form.scaled and not is_by_ratios(owner, hook))
        )
        call = binder.call(owner, hook, self, "scratch.action[lane]" if hook == "pay" else "arm")
        if "step_" in shared:
            call = f"rounded_reward({call}, self.low_, self.high_, self.step_)"
        source += loop.format(fill=indent(binder.fill, " " * 8), call=call)
    return source


def _of_the_clock(owner: type, hooks: list[str], form: Form) -> tuple[str, dict[str, str]]:
    """Return code that works out formulas of `t` alone up front, and code that reads them."""
    asked = sources_of(name for hook in hooks for name in inputs_of(owner, hook))
    source, readers = "", {}
    for name in _clock_tables():
        if name in asked:
            value = _LaneBinder({}, form).value(name)
            if form.own_clocks:
                source += _OF_THE_CLOCK.format(name=name, value=value)
            else:
                source += f"    {name} = {value}\n"
            readers[name] = f"{name}_row[lane]" if form.own_clocks else name
    return source, readers


def _clock_tables() -> dict[str, np.ndarray]:
    """Return the values of each formula of `t` alone, for the clocks that most agents have."""
    rows = (row for row in INPUTS.values() if row.formula and row.arguments == ("t",))
    return {row.name: _tabulated(row.formula) for row in rows}


@cache
def _tabulated(formula: Callable) -> np.ndarray:
    """Return a formula's value for each early clock."""
    return np.array([nan, *map(formula, range(1, 2048))], float)


def scope() -> dict[str, Any]:
    """Return all that the generated code refers to by name, other than the hooks."""
    tables = {f"{name}_table": values for name, values in _clock_tables().items()}
    return (
        formulas()
        | tables
        | {
            "namedtuple": namedtuple,
            "np": np,
            "clear": _clear,
            "clear_best": clear_best,
            "near_best_from": near_best_from,
            "list_unsure": list_unsure,
            "in_vectors": in_vectors,
            "is_close": is_close,
            "put_score": put_score,
            "drawn_arm": drawn_arm,
            "rate_choice": _rate_choice,
            "read_only": read_only,
            "rounded_reward": rounded_reward,
            "stack_row": stack_row,
            "WIDTH": np.uint64(WIDTH),
        }
    )


def _written(name: str, arguments: str, lines: list[str]) -> Callable:
    """Return a generated function."""
    names: dict[str, Any] = scope() | {"__name__": __name__}
    exec("\n    ".join([f"def {name}({arguments}):", *lines]), names)
    return names[name]


def _blanking(row: Input) -> str:
    """Return the code that sets one kept input of a lane to 0."""
    cell = _LaneBinder({}, Form()).cell(row, "arm")
    if not row.per_arm:
        return f"{cell} = 0"
    return f"for arm in range(minds.plays.shape[1] if len(minds.{row.name}) else 0): {cell} = 0"


# Adds a play to one lane's counts, like `Mind.update`.
count_play = _written(
    "count_play",
    "minds, scratch, tile, lane, t",
    ["arm = scratch.action[lane]", *_LaneBinder(_PLAYED, Form(scaled=True)).count_play()],
)
# Makes one lane forget all that it has played and seen. What belongs to its place stays.
blank_mind = _written(
    "blank_mind",
    "minds, tile, lane",
    ["clear(minds.memory[tile, lane])", *(_blanking(row) for row in KEPT if not row.of_place)],
)
