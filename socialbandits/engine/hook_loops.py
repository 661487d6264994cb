"""Writes the loops that hand a hook its inputs, from the table of inputs.

For Target-UCB's `score` the loop comes out like this:

    for arm in range(arms):
        for lane in lanes:
            put_score(scratch, arm, lane, score(self, minds.mean[tile, arm, lane], …, log_t))
"""

from collections import namedtuple
from collections.abc import Callable
from math import nan
from textwrap import indent
from typing import Any

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.argmax import (
    clear_best,
    is_close,
    list_unsure,
    near_best_from,
    put_score,
)
from socialbandits.engine.parameters import Parameters
from socialbandits.engine.scoring import EXACTLY, by_drafts
from socialbandits.engine.state import FOLLOWERS, LAST_ARM, OWN_KEY, WIDTH
from socialbandits.jit.hook_pointers import read_only, stack_row
from socialbandits.jit.intrinsics import in_vectors
from socialbandits.world.bandit import rounded_reward
from socialbandits.world.hook_inputs import INPUTS, MOVED_BY_PLAY, REPAY, input_named
from socialbandits.world.hooks import inputs_of, is_by_ratios
from socialbandits.world.mind import CHOICE_DRAW, LEARN_DRAW, PREPARE_DRAW
from socialbandits.world.probabilities import drawn_arm

_ALL_ARMS = ":"
_ROUND_KEY = "fold(minds.policy_key[tile, lane], t)"


def _policy_key(draw: int) -> str:
    """Return the code for the random key of one of a policy's draws in this round."""
    return f"fold({_ROUND_KEY}, {draw})"


# Unsigned indices spare numba a check for negative ones, which would stop vectorising.
_HEAD = """\
Parameters = namedtuple("Parameters", {names})

def entry(minds, scratch, hooks, where):
    row, tile, start, stop, arms, t = where
    self = Parameters({values})
    tile, lanes = np.uint64(tile), range(np.uint64(start), np.uint64(stop))
"""
_KEY_THE_ROUND = f"""
    for lane in lanes:
        scratch.round_key[lane] = {_ROUND_KEY}
"""
_OVER_PAIRS = """
    for pair in lanes:
        own, other = np.uint64(scratch.pairs[pair, 0]), np.uint64(scratch.pairs[pair, 1])
        tile, lane = divmod(own, WIDTH)
{fill}        scratch.worth[pair] = {call}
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
    "probability": f"""
    for lane in lanes:
{{fill}}        for arm in range(arms):
            scratch.scores[arm, lane] = {{call}}
        key = {_policy_key(CHOICE_DRAW)}
        scratch.prepared[lane] = drawn_arm(scratch.scores[:, lane], arms, key)
"""
    + _RATE_CHOICES,
    "score": EXACTLY,
    "learn": """
    for lane in lanes:
{fill}        {call}
""",
    "pay": _PAYING,
    REPAY: _PAYING,
    "worth": _OVER_PAIRS,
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
_OF_A_PAIR = {
    "followers": f"np.float64(scratch.snapshots[own, {FOLLOWERS}])",
    "their_followers": f"np.float64(scratch.snapshots[other, {FOLLOWERS}])",
    "last_arm": f"scratch.snapshots[own, {LAST_ARM}]",
    "their_last_arm": f"scratch.snapshots[other, {LAST_ARM}]",
    "pair_key": f"fold(scratch.snapshots[own, {OWN_KEY}], scratch.snapshots[other, {OWN_KEY}])",
    "is_candidate": "scratch.pairs[pair, 2] == 1",
    "key": "scratch.pairs[pair, 3]",
}
_GIVEN = {
    "prepare": {"key": _policy_key(PREPARE_DRAW)},
    "choose": {"key": _policy_key(PREPARE_DRAW)},
    "score": {
        "key": "fold(scratch.round_key[lane], arm)",
        "arm": "arm",
        "prepared": "scratch.prepared[lane]",
    },
    "probability": {
        "arm": "arm",
        "prepared": "scratch.prepared[lane]",
        "memory": f"read_only({_MEMORY})",
    },
    "learn": {"key": _policy_key(LEARN_DRAW), **_PLAYED},
    "pay": {"key": "fold(minds.reward_key[tile, lane], t)", **_PLAYED},
    REPAY: _PLAYED,
    "worth": _OF_A_PAIR,
    "exposure": _OF_A_PAIR,
}
_ONE_ARM = {"score": "arm", "pay": "scratch.action[lane]"}


def _rate_choice(chosen: float, arm: int, arms: int) -> float:
    """Return 1 if `arm` is the chosen one and else 0, or NaN if `chosen` is not an arm."""
    is_an_arm = 0 <= chosen < arms and chosen == int(chosen)
    return (1.0 if arm == chosen else 0.0) if is_an_arm else nan


def _value(name: str, arm: str, given: dict[str, str], scaled: bool) -> str:
    """Return the code that reads one lane's input. `scaled` turns ticks into the user's units."""
    row = input_named(name)
    if name in given or name == "t":
        return given.get(name, name)
    if name == "memory":
        return _MEMORY
    if name == "true_mean":
        return f"minds.true_mean[minds.run[tile, lane], {arm}]"
    if row.formula:
        return _formula(name, arm, given, scaled)
    tile, lane = ("other // WIDTH", "other % WIDTH") if row.other else ("tile", "lane")
    place = f"{tile}, {arm}, {lane}" if row.per_arm else f"{tile}, {lane}"
    kept = INPUTS[row.other or name]
    cell = f"minds.{kept.name}[{place}]"
    if row.per_arm and arm == _ALL_ARMS:
        return cell
    if scaled and kept.weighted:
        return f"{cell} / minds.scale[{tile}, {lane}]"
    return f"np.int64({cell})" if kept.kept == "int32" else cell


def _formula(name: str, arm: str, given: dict[str, str], scaled: bool) -> str:
    """Return the code that works an input out from the inputs that its formula names."""
    arguments = (_value(each, arm, given, scaled) for each in INPUTS[name].arguments)
    return f"{name}_formula({', '.join(arguments)})"


def _call(
    owner: type, hook: str, given: dict[str, str], scaled: bool, self: str
) -> tuple[str, str]:
    """Return the code that fills any spare rows, and the code that calls the hook for one lane."""
    arguments, fill = [self], ""
    for place, name in enumerate(inputs_of(owner, hook)):
        row = input_named(name)
        if hook in _ONE_ARM or not row.per_arm:
            arguments.append(_value(name, _ONE_ARM.get(hook, _ALL_ARMS), given, scaled))
        elif row.formula or (scaled and row.weighted):
            fill += _FILL.format(place=place, value=_value(name, "each", given, scaled))
            arguments.append(f"read_only(scratch.spare[{place}])")
        else:
            arguments.append(f"read_only({_value(name, _ALL_ARMS, given, scaled)})")
    return indent(fill, " " * 8), f"{hook}({', '.join(arguments)})"


def pass_source(
    owner: type, hooks: list[str], parameters: Parameters, scaled: bool, drafts: int
) -> str:
    """Return the source of a function `entry` that runs some hooks, in turn, over lanes.

    `drafts` is how many times a score is drafted before it is taken exactly.
    """
    shared = parameters.readers | dict.fromkeys(parameters.drawn, "0")
    source = _HEAD.format(names=list(shared), values=", ".join(shared.values()))
    own = (parameters.drawn.get(name, f"self.{name}") for name in shared)
    self = f"Parameters({', '.join(own)})" if parameters.drawn else "self"
    traits = {name: code for name, code in parameters.own.items() if name not in INPUTS}
    once = [row.name for row in INPUTS.values() if row.formula and row.arguments == ("t",)]
    for name in once:  # the same for every lane, so worked out before the loops
        source += f"    {name} = {_formula(name, _ALL_ARMS, {}, scaled)}\n"
    for hook in hooks:
        given = _GIVEN[hook] | {name: name for name in once} | traits | parameters.theirs
        in_units = scaled and not is_by_ratios(owner, hook)
        loop = _LOOPS[hook]
        if drafts and hook == "score":  # it may run twice, so it must not write
            loop, given["memory"] = by_drafts(twice=drafts > 1), f"read_only({_MEMORY})"
        if hook == "score" and "key" in inputs_of(owner, hook):
            source += _KEY_THE_ROUND
        fill, call = _call(owner, hook, given, in_units, self)
        if "step_" in shared:
            call = f"rounded_reward({call}, self.low_, self.high_, self.step_)"
        source += loop.format(fill=fill, call=call)
    return source


def scope() -> dict[str, Any]:
    """Return all that the generated code refers to by name, other than the hooks."""
    rows = [row for row in INPUTS.values() if row.formula or row.after_play]
    return {f"{row.name}_formula": row.formula or row.after_play for row in rows} | {
        "namedtuple": namedtuple,
        "np": np,
        "fold": fold,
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


def _write_count_play() -> Callable:
    """Return a generated function that adds a play to one lane's counts, like `Mind.update`."""
    lines = ["def count_play(minds, scratch, tile, lane, t):", "arm = scratch.action[lane]"]
    given = dict(_PLAYED)
    for row in MOVED_BY_PLAY:
        place = "tile, arm, lane" if row.per_arm else "tile, lane"
        lines.append(f"{row.name} = {_formula(row.name, 'arm', given, scaled=True)}")
        lines.append(f"minds.{row.name}[{place}] = {row.name}")
        given[row.name] = row.name
    names: dict[str, Any] = scope() | {"__name__": __name__}
    exec("\n    ".join(lines), names)
    return names["count_play"]


count_play = _write_count_play()
