"""The one table of what a hook may ask for.

A mind's attributes, the engine's arrays, the code that hands them to a hook, `sees`, saved
learners and the manual's table all follow from it. To offer a new input, add a row.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Literal

STATING = ("probability", "probabilities")  # the two ways in which a policy states its chances
POLICY_HOOKS = ("prepare", "choose", "score", *STATING, "learn")
REPAY = "_repay"  # `Replay` alone has it, to put a recorded reward in place of a drawn one
REWIRING_HOOKS = ("worth", "exposure")
HOOKS = (*POLICY_HOOKS, "pay", *REWIRING_HOOKS)
HOOKS_BY_ROLE = {  # a policy names its own
    "bandit": ("pay",),
    "rewiring rule": ("worth",),
    "recommender": ("exposure",),
}
REVEALABLE = ("actions", "rewards", "true means", "followers", "traits")
THEIR = "their_"  # before the name of a trait, it asks for the other agent's
SHARED_NAMES = {"round", "total_weight", "chances"}  # a trait may have one, unless a hook asks
_NOT_RULES = (*POLICY_HOOKS, "pay")
_DRAWING = tuple(hook for hook in HOOKS if hook not in STATING)


@dataclass(frozen=True)
class Input:
    """Describes one input that a hook may ask for. Its value comes from one of four places.

    - It is `kept` by every agent, from 0. Its own plays move it by `after_play`, or else its
      neighbours' do.
    - It is a `formula` of other inputs.
    - It is kept by the `other` agent, whom a rewiring rule is weighing up.
    - Failing those, whoever calls the hook supplies it.

    `formula` and `after_play` name their inputs as a hook does, and both engines run them.

    Attributes:
        hooks: The hooks that may ask for it.
        per_arm: Whether it has a value for each arm. `score`, `pay` and the formulas then get
            the value for one arm, and the other hooks get a read-only sequence.
        reveals: What it tells beyond the agent's own rewards: one of `REVEALABLE`.
        weighted: Whether it is a sum of edge weights.
        of_place: Whether it follows from the agent's place and round, so a newcomer has it too.
    """

    name: str
    meaning: str
    hooks: tuple[str, ...] = POLICY_HOOKS
    per_arm: bool = False
    kept: Literal["", "int32", "float64"] = ""
    after_play: Callable[..., float] | None = None
    formula: Callable[..., float] | None = None
    other: str = ""
    reveals: str = ""
    weighted: bool = False
    of_place: bool = False
    is_trait: bool = False

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """Return the inputs that its `formula` or `after_play` names."""
        function = self.formula or self.after_play
        return tuple(inspect.signature(function).parameters) if function else ()


_ROWS = [
    Input(
        "plays",
        "How often the agent has played the arm",
        HOOKS,
        per_arm=True,
        kept="int32",
        after_play=lambda plays: plays + 1,
    ),
    Input(
        "wins",
        "Its total reward from the arm",
        HOOKS,
        per_arm=True,
        kept="float64",
        after_play=lambda wins, reward: wins + reward,
    ),
    Input(
        "mean",
        "Its mean reward from the arm; 0 until it is played",
        HOOKS,
        per_arm=True,
        kept="float64",
        after_play=lambda wins, plays: wins / plays,  # rows move in order, so these are new
    ),
    Input(
        "their_plays",
        "How often the other agent has played the arm",
        ("worth",),
        per_arm=True,
        other="plays",
        reveals="actions",
    ),
    Input(
        "their_wins",
        "The other agent's total reward from the arm",
        ("worth",),
        per_arm=True,
        other="wins",
        reveals="rewards",
    ),
    # A float, so that a power of it means the same compiled as in Python.
    Input("followers", "How many watch the agent, as a float", REWIRING_HOOKS),
    Input("their_followers", "How many watch the other agent", ("worth",), reveals="followers"),
    Input("last_arm", "The arm of the agent's latest play, or −1", REWIRING_HOOKS),
    Input("their_last_arm", "The same for the other agent", ("worth",), reveals="actions"),
    Input(
        "watched",
        "The neighbours' plays of the arm so far, each times its edge's weight",
        per_arm=True,
        kept="float64",
        reveals="actions",
        weighted=True,
    ),
    Input(
        "watched_last",
        "The same, for the last round alone",
        per_arm=True,
        kept="int32",
        reveals="actions",
        weighted=True,
    ),
    Input(
        "watched_wins",
        "The neighbours' total reward from the arm",
        per_arm=True,
        kept="float64",
        reveals="rewards",
    ),
    Input("true_mean", "The arm's true mean", _NOT_RULES, per_arm=True, reveals="true means"),
    Input("round", "The round, from 1", HOOKS),
    Input(
        "t",
        "The same. But where agents rest, come or go, a policy's is one more than its own plays",
        HOOKS,
    ),
    Input("log_t", "The logarithm of `t`", _NOT_RULES, formula=lambda t: log(t)),
    Input("arms", "How many arms the agent knows of", HOOKS, kept="int32", of_place=True),
    Input(
        "degree",
        "What `watched` is divided by to give the target: `total_weight`, or if it counts only "
        "what it has seen, the sum of `watched` over its own plays",
        _NOT_RULES,
        kept="float64",
        weighted=True,
        of_place=True,
    ),
    Input(
        "total_weight",
        "The total weight of its edges; without weights, the same as `neighbours`",
        _NOT_RULES,
        kept="float64",
        weighted=True,
        of_place=True,
    ),
    Input("neighbours", "How many agents it watches", _NOT_RULES, kept="int32", of_place=True),
    Input("memory", "Its own `slots + slots_per_arm · arms` floats to write to, all 0 at first"),
    Input("is_candidate", "Whether the other agent is the candidate", ("worth",)),
    Input("key", "For random draws, such as `sb.uniform(key)`", _DRAWING),
    Input("pair_key", "For draws about the other agent that last the whole run", ("worth",)),
    Input(
        "arm",
        "The arm being rated, or just played, from 0",
        ("score", "probability", "learn", "pay"),
    ),
    Input("prepared", "What `prepare` returned", ("score", *STATING)),
    Input("chances", "A float for each arm, all 0, to write its chance to", ("probabilities",)),
    Input("reward", "What the arm has just paid", ("learn",)),
]

INPUTS = {row.name: row for row in _ROWS}
KEPT = [row for row in _ROWS if row.kept]
MOVED_BY_PLAY = [row for row in _ROWS if row.after_play]


def input_named(name: str) -> Input:
    """Return the table's row for a name. Any other name is a trait, the agent's or the other's."""
    if name in INPUTS:
        return INPUTS[name]
    if name.startswith(THEIR):
        trait = name.removeprefix(THEIR)
        return Input(name, "", ("worth",), other=trait, reveals="traits", is_trait=True)
    return Input(name, "", HOOKS, is_trait=True)


def in_listed_order(revealed: Iterable[str]) -> list[str]:
    """Return the distinct things revealed, in the order of `REVEALABLE`."""
    return sorted(set(revealed) - {""}, key=REVEALABLE.index)


def offered_to(hook: str, traits: Iterable[str] = ()) -> list[str]:
    """Return the names of all the inputs that a hook may ask for, given these traits."""
    of_traits = [input_named(owner + name) for name in traits for owner in ("", THEIR)]
    return [row.name for row in (*of_traits, *INPUTS.values()) if hook in row.hooks]


def sources_of(names: Iterable[str]) -> set[str]:
    """Return those inputs, and all that they are worked out from."""
    found, waiting = set(), [name for name in names if name in INPUTS]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += INPUTS[name].arguments
    return found
