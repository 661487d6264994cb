"""Gives a policy the noise that people have, so that none of their choices is impossible.

For Target-UCB, the hook that is written here comes out like this:

    def probability(self, arm, arms, degree, log_t, mean, plays, watched):
        if untried(plays, arms):
            return with_lapse((plays[arm] == 0) / untried(plays, arms), self.lapse, arms)
        own, total = score(self, mean[arm], plays[arm], watched[arm], degree, log_t), 0.0
        for each in range(arms):
            total += odds_over(score(self, mean[each], …), own, self.precision)
        return with_lapse(1.0 / total, self.lapse, arms)
"""

from collections.abc import Callable, Sequence
from dataclasses import field, make_dataclass
from functools import cache
from typing import Annotated, Any

from annotated_types import Ge

from socialbandits.core.components import Probability, parameter_values
from socialbandits.core.introspection import is_ours
from socialbandits.errors import require
from socialbandits.world.hook_inputs import input_named
from socialbandits.world.hooks import inputs_of
from socialbandits.world.policy import Policy, states_probabilities
from socialbandits.world.probabilities import odds

SOFT = "soft-"  # before a kind, it names the softened policy
_ADDED = {"precision": (Annotated[float, Ge(0)], 10.0), "lapse": (Probability, 0.05)}
_BOUNDS = {"precision": (0.0, 100.0)}
_POWERS = {"precision": -1}

_OPENING = """
    if untried(plays, arms):
        return with_lapse((plays[arm] == 0) / untried(plays, arms), self.lapse, arms)"""
_BY_SCORE = """
    own, total = {own}, 0.0
    for each in range(arms):
        total += odds_over({each}, own, self.precision)
    return with_lapse(1.0 / total, self.lapse, arms)"""


def untried(plays: Sequence[int], arms: int) -> int:
    """Return how many of the first `arms` arms have never been played."""
    count = 0
    for arm in range(arms):
        count += plays[arm] == 0
    return count


def odds_over(score: float, rival: float, precision: float) -> float:
    """Return the softmax odds of one score against a rival's."""
    if score == rival or precision == 0.0:  # scores may be infinite
        return 1.0
    return odds(precision * (score - rival))


def with_lapse(chance: float, lapse: float, arms: int) -> float:
    """Return an arm's chance when, with the chance `lapse`, any arm is played at random."""
    return (1.0 - lapse) * chance + lapse / arms


def has_plain_score(owner: type[Policy]) -> bool:
    """Return whether a class decides by a score that involves no random draw."""
    asked = inputs_of(owner, "score") + inputs_of(owner, "prepare")
    return owner._decides_by() == "score" and "key" not in asked


def needs_softening(owner: type[Policy]) -> bool:
    """Return whether it rules out choices, and can be given the noise that allows them."""
    return owner.opening if states_probabilities(owner) else has_plain_score(owner)


def softened(policy: Policy) -> Policy:
    """Return the policy's noisy form, under which any choice can occur."""
    require(
        not policy.other_attributes() or policy.parameters(),
        f"{policy.kind} keeps its parameters in a plain __init__; mark the class "
        "@dataclass(frozen=True), and declare them as fields",
    )
    owner: Any = type(policy)
    return soft_class(owner)(**parameter_values(policy))


@cache
def soft_class(owner: type[Policy]) -> type[Policy]:
    """Return a subclass that has lapses, and that opens by trying the arms in any order.

    A plain score goes through a softmax.
    """
    require(
        states_probabilities(owner) or has_plain_score(owner),
        f"{owner.kind} has no soft form: that takes a plain score, or stated probabilities",
    )
    added = ["lapse"] if states_probabilities(owner) else list(_ADDED)
    for name in added:
        require(
            not hasattr(owner, name) and name not in [each.name for each in owner.parameters()],
            f"{owner.kind} would be fitted with a further parameter {name}, and has that name "
            "already; rename its own",
        )
    members: dict[str, Any] = {
        "__module__": __name__ if is_ours(owner) else owner.__module__,
        "__doc__": owner.__doc__,
        "opening": False,
        "probability": _probability_of(owner),
        "fit_bounds": {**(_BOUNDS if "precision" in added else {}), **owner.fit_bounds},
        "_decides_by": classmethod(lambda _: "probability"),
    }
    if owner.reward_powers is not None:
        members["reward_powers"] = {
            **(_POWERS if "precision" in added else {}),
            **owner.reward_powers,
        }
    fields = [(n, _ADDED[n][0], field(default=_ADDED[n][1], kw_only=True)) for n in added]
    is_frozen = getattr(getattr(owner, "__dataclass_params__", None), "frozen", True)
    soft: Any = make_dataclass(
        f"Soft{owner.__name__}", fields, bases=(owner,), namespace=members, frozen=is_frozen
    )
    soft.__module__, soft.kind = members["__module__"], SOFT + owner.kind
    if "prepared" not in inputs_of(soft, "probability") and "key" in inputs_of(owner, "prepare"):
        soft._prepares = False
    return soft


def _probability_of(owner: type[Policy]) -> Callable:
    """Return a generated `probability` hook that adds noise to a class's score or chances."""
    hook = "probability" if states_probabilities(owner) else "score"
    asked = inputs_of(owner, hook)

    def call(arm: str) -> str:
        """Return the code that calls the class's own hook for one arm."""

        def value(name: str) -> str:
            if hook == "score" and input_named(name).per_arm:
                return f"{name}[{arm}]"
            return arm if name == "arm" else name

        return f"inner_hook({', '.join(['self', *map(value, asked)])})"

    source = f"def probability(self, {', '.join(sorted({*asked, 'arm', 'arms', 'plays'}))}):"
    source += _OPENING if owner.opening else ""
    if hook == "score":
        source += _BY_SCORE.format(own=call("arm"), each=call("each"))
    elif owner._has_lapses:
        source += f"\n    return {call('arm')}"
    else:
        source += f"\n    return with_lapse({call('arm')}, self.lapse, arms)"
    scope: dict[str, Any] = {"__name__": __name__, "inner_hook": getattr(owner, hook)}
    scope |= {each.__name__: each for each in (untried, odds_over, with_lapse)}
    exec(source, scope)
    return scope["probability"]
