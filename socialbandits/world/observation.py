"""What agents see of their neighbours, and which plays they count."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Le

from socialbandits.core.components import Component, Probability, Whole, optional
from socialbandits.core.limits import LIMITS
from socialbandits.errors import require

NO_SHARING = (
    "imperfect sight cannot be combined with a policy that sees rewards, since a reward would be "
    "credited to the wrong play; use a policy that sees only actions, or leave observation out"
)
NO_NEW_NEIGHBOURS = (
    "under imperfect sight a new neighbour's whole count cannot be seen; keep the network fixed, "
    'or set history = "seen" in the observation'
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
        history: With `"whole"`, an agent has its neighbours' whole counts, even of a new
            neighbour. With `"seen"`, it counts only the plays that it saw. The default is
            `"whole"` wherever that has a meaning.

    Examples:
        >>> import socialbandits as sb
        >>> patchy_and_late = sb.Observation(chance=0.5, delay=3)
    """

    role = "observation"
    chance: Probability = 1.0
    error: Probability = 0.0
    delay: Annotated[Whole, Le(LIMITS["rounds"])] = 0
    history: Literal["whole", "seen"] | None = optional(unless=())

    @property
    def is_perfect(self) -> bool:
        """Return whether every look is taken, right and on time."""
        return (self.chance, self.error, self.delay) == (1, 0, 0)


_USUAL = Observation()


def as_observation(given: Any) -> Observation | None:
    """Return an `Observation` from one or from a table; None if it has only defaults."""
    if not isinstance(given, Observation | None):
        given = Observation.from_table(given)
    return None if given == _USUAL else given


def counts_seen(
    given: Observation | None, players_change: bool, arcs_move: bool, has_contacts: bool
) -> bool:
    """Return whether agents count only what they see. Raise if whole counts are asked in vain."""
    given, why = given or _USUAL, ""
    if players_change:
        why = "with activity, turnover or groups that come and go, agents' counts are not alike"
    elif has_contacts:
        why = "with contacts, agents see each other only while they meet"
    elif arcs_move and not given.is_perfect:
        why = "under imperfect sight, a new neighbour's past cannot be seen"
    require(
        not (why and given.history == "whole"),
        f'observation.history is "whole", but {why}; set it to "seen", or leave it out',
    )
    return bool(why) or given.history == "seen"
