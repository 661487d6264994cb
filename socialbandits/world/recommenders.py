"""Recommenders: each agent is offered to the others with a chance in proportion to its exposure."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from socialbandits.core.components import Component
from socialbandits.errors import InputError, require
from socialbandits.world.hook_inputs import THEIR, in_listed_order, input_named
from socialbandits.world.hooks import hook_error, inputs_of


class Recommender(Component):
    """Decides how often each agent is offered as a candidate, by its hook `exposure`."""

    role = "recommender"

    @classmethod
    def sees(cls) -> list[str]:
        """Return what it reveals of one agent to the others, such as "actions" or "followers"."""
        asked = {"wins" if name == "mean" else name for name in inputs_of(cls, "exposure")}
        personal = (name for name in asked if name not in ("t", "arms", "key"))
        return in_listed_order(input_named(THEIR + name).reveals for name in personal)


@dataclass(frozen=True)
class Popular(Recommender):
    """Offers agents more often the more followers they have."""

    kind = "popular"
    exponent: float

    def exposure(self, followers: float) -> float:
        """Return (followers + 1) to the power `exponent`."""
        return (followers + 1.0) ** self.exponent


def recommender_from(function: Callable) -> Recommender:
    """Wrap a user's function as a `Recommender`, so that it is checked and compiled as a hook."""
    parameters = inspect.signature(function).parameters.values()
    require(
        all(p.kind is p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters)
        and "self" not in (names := [p.name for p in parameters]),
        f"the arguments of the recommender {function.__name__} should be plain names of inputs, "
        "with no defaults, as in def exposure(followers, quality)",
    )
    scope: dict[str, Any] = {"__name__": "recommender", "_function": function}
    exec("def exposure(self, {0}):\n    return _function({0})".format(", ".join(names)), scope)
    members = {"exposure": scope["exposure"], "__module__": scope["__name__"]}
    return type(function.__name__, (Recommender,), members)()


def exposure_error(
    recommender: Component, exposures: Sequence[float], labels: Sequence[Any], t: int
) -> InputError:
    """Return the error that says why `to_shares` refused the exposures of one run."""
    bad = [place for place, value in enumerate(exposures) if not 0 <= value < inf]
    if bad:
        problem = f'gave agent "{labels[bad[0]]}" an exposure of {exposures[bad[0]]:g}'
        fix = "return a finite number from 0 up"
    elif any(exposures):
        problem, fix = "gave exposures too large to add up", "scale them down"
    else:
        problem = "gave every agent an exposure of 0"
        fix = "someone's must be above 0, as with followers + 1"
    return InputError(f"{hook_error(recommender, t, problem.replace('nan', 'NaN'))}; {fix}")
