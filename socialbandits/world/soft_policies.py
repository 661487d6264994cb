"""Gives a policy the noise that people have, so that none of their choices is impossible.

For Target-UCB, the hook that is written here comes out like this:

    def probabilities(self, arms, chances, degree, log_t, mean, plays, watched):
        waiting = untried(plays, arms)
        if waiting:
            for arm in range(arms):
                chances[arm] = with_lapse((plays[arm] == 0) / waiting, self.lapse, arms)
            return
        for arm in range(arms):
            chances[arm] = score(self, mean[arm], plays[arm], watched[arm], degree, log_t)
        softmax_into(chances, chances, self.precision, arms)
        for arm in range(arms):
            chances[arm] = with_lapse(chances[arm], self.lapse, arms)
"""

from collections.abc import Callable, Sequence
from dataclasses import field, make_dataclass
from functools import cache
from typing import Annotated, Any

from annotated_types import Ge

from socialbandits.core.components import Probability, parameter_values
from socialbandits.core.introspection import is_ours
from socialbandits.errors import require
from socialbandits.world.binder import Binder
from socialbandits.world.hook_inputs import STATING, Input, input_named
from socialbandits.world.hooks import inputs_of
from socialbandits.world.policy import Policy, states_probabilities
from socialbandits.world.probabilities import softmax_into

SOFT = "soft-"  # before a kind, it names the softened policy
_ADDED = {"precision": (Annotated[float, Ge(0)], 10.0), "lapse": (Probability, 0.05)}
_BOUNDS = {"precision": (0.0, 100.0)}
_POWERS = {"precision": -1}

# A class that states one arm's chance keeps to that.
_OPENING = {
    "probability": """
    waiting = untried(plays, arms)
    if waiting:
        return with_lapse((plays[arm] == 0) / waiting, self.lapse, arms)""",
    "probabilities": """
    waiting = untried(plays, arms)
    if waiting:
        for arm in range(arms):
            chances[arm] = with_lapse((plays[arm] == 0) / waiting, self.lapse, arms)
        return""",
}
_BY_SCORE = """
    for arm in range(arms):
        chances[arm] = {call}
    softmax_into(chances, chances, self.precision, arms)"""
_LAPSES = """
    for arm in range(arms):
        chances[arm] = with_lapse(chances[arm], self.lapse, arms)"""


def untried(plays: Sequence[int], arms: int) -> int:
    """Return how many of the first `arms` arms have never been played."""
    count = 0
    for arm in range(arms):
        count += plays[arm] == 0
    return count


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
    inner = owner._states_by() if states_probabilities(owner) else "score"
    hook = "probability" if inner == "probability" else "probabilities"
    members: dict[str, Any] = {
        "__module__": __name__ if is_ours(owner) else owner.__module__,
        "__doc__": owner.__doc__,
        "opening": False,
        hook: _with_noise(owner, inner, hook),
        "fit_bounds": {**(_BOUNDS if "precision" in added else {}), **owner.fit_bounds},
        "_decides_by": classmethod(lambda cls: cls._states_by(STATING[::-1])),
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
    if "prepared" not in inputs_of(soft, hook) and "key" in inputs_of(owner, "prepare"):
        soft._prepares = False
    return soft


class _Arguments(Binder):
    """Binds inputs to the arguments of the same names, of a hook that is written here."""

    def value(self, name: str, arm: str = "arm") -> str:
        return self.read(input_named(name), arm)  # even a formula has been worked out

    def read(self, row: Input, arm: str) -> str:
        return f"{row.name}[{arm}]" if row.per_arm else row.name

    def sequence(self, row: Input) -> str:
        return row.name

    def read_only(self, code: str) -> str:
        return code


def _with_noise(owner: type[Policy], inner: str, hook: str) -> Callable:
    """Return a generated `hook` that adds noise to a class's `inner` score or chances."""
    asked = {*inputs_of(owner, inner), "arms", "plays"}
    asked = asked | {"arm"} if hook == "probability" else (asked - {"arm"}) | {"chances"}
    call = f"inner_{_Arguments().call(owner, inner)}"
    source = f"def {hook}(self, {', '.join(sorted(asked))}):"
    source += _OPENING[hook] if owner.opening else ""
    if inner == "score":
        source += _BY_SCORE.format(call=call) + _LAPSES
    elif owner._has_lapses:
        source += f"\n    return {call}"
    elif inner == "probabilities":
        source += f"\n    {call}{_LAPSES}"
    else:
        source += f"\n    return with_lapse({call}, self.lapse, arms)"
    scope: dict[str, Any] = {"__name__": __name__, f"inner_{inner}": getattr(owner, inner)}
    scope |= {each.__name__: each for each in (untried, softmax_into, with_lapse)}
    exec(source, scope)
    return scope[hook]
