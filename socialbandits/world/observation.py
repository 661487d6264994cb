"""Imperfect observation: what passes along an arc when looks are missed, mistaken or late."""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Le

from socialbandits.core.components import Component, Probability, Whole
from socialbandits.core.limits import LIMITS, check_memory
from socialbandits.core.randomness import OBSERVATION, agent_key, below, fold, uniform

NO_SHARING = (
    "imperfect sight cannot be combined with a policy that sees rewards, since a reward would be "
    "credited to the wrong play; use a policy that sees only actions, or leave observation out"
)
NO_NEW_NEIGHBOURS = (
    "imperfect sight cannot be combined with rewiring or any other change of neighbours, since a "
    "new neighbour's whole count is seen without error; keep the network fixed, or leave "
    "observation out"
)


@dataclass(frozen=True)
class Observation(Component):
    """Sets how well agents see their neighbours. Each arc holds the action last seen along it.

    In every round, looked at or not, that action is counted once more.

    Attributes:
        chance: The chance that a watcher looks along an arc in a round.
        error: The chance that a look shows an arm drawn uniformly from all that the watcher
            knows of, which may be the right one.
        delay: A look shows the action of so many rounds before.

    Examples:
        >>> import socialbandits as sb
        >>> patchy_and_late = sb.Observation(chance=0.5, delay=3)
    """

    role = "observation"
    chance: Probability = 1.0
    error: Probability = 0.0
    delay: Annotated[Whole, Le(LIMITS["rounds"])] = 0


def as_observation(given: Any) -> Observation | None:
    """Return an `Observation` from one or from a table; None if observation is perfect."""
    if not isinstance(given, Observation | None):
        given = Observation.from_table(given)
    return None if given == Observation() else given


def check_delay_fits(delay: int, needed: float) -> None:
    """Raise `InputError` unless there is memory for the actions that are yet to be seen."""
    what = f"observation.delay is {delay}, and holding back so many rounds of actions"
    if needed > 2**24:
        check_memory(needed, what, "lower the delay")


def arc_key(run_key: Any, watcher: Any, watched: Any) -> Any:
    """Return the random key for all of one watcher's looks at one neighbour in a run."""
    return fold(agent_key(run_key, OBSERVATION, watcher), watched)


def after_look(held: int, action: int, arms: int, chance: float, error: float, key: int) -> int:
    """Return the action that an arc shows after a round: the true, a mistaken or the old one."""
    if action >= 0 and error > 0.0 and uniform(fold(key, 0)) < error:
        action = below(fold(key, 1), arms)
    return action if uniform(key) < chance else held
