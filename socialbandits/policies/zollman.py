"""Zollman's (2007) Bayesian scientists, who share their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isclose, log
from typing import Annotated, Any

from annotated_types import Gt, Lt

from socialbandits.core.components import Count
from socialbandits.errors import require
from socialbandits.world.draws import Draw
from socialbandits.world.policy import UNIT, Policy


def _any_credence() -> Any:
    """Return the default credence: a uniform draw for each agent."""
    return Draw("uniform")


@dataclass(frozen=True)
class Zollman(Policy):
    """Plays arm 1 while it believes, on shared evidence, that it beats arm 0.

    Arm 0 is known to pay 0.5, and arm 1 to pay 0.5 + e or 0.5 − e. A play is n tosses, and k
    successes on arm 1, the agent's or a neighbour's, add (2k − n) · ln((0.5 + e) / (0.5 − e))
    to its log-odds (Zollman 2007).

    Attributes:
        e: How far arm 1 is known to lie from 0.5.
        trials: n, the tosses in one play.
        credence: Its first belief that arm 1 is the better; by default uniform for each agent.

    Examples:
        >>> import socialbandits as sb
        >>> policy, arms = sb.Zollman(e=0.01, trials=50), sb.Binomial([0.5, 0.51], trials=50)
    """

    kind = "zollman"
    opening = False
    needs_range = UNIT
    e: Annotated[float, Gt(0), Lt(0.5)] = 0.001
    trials: Count = 1000
    credence: Annotated[float, Gt(0), Lt(1)] = field(default_factory=_any_credence)

    def choose(
        self,
        plays: Sequence[int],
        wins: Sequence[float],
        watched: Sequence[float],
        watched_wins: Sequence[float],
    ) -> int:
        """Return arm 1 if its own and its neighbours' results leave that likelier the better; else
        0.
        """
        lead = self.trials * (2 * (wins[1] + watched_wins[1]) - plays[1] - watched[1])  # 2k − n
        evidence = lead * log((0.5 + self.e) / (0.5 - self.e))
        return 1 if log(self.credence / (1 - self.credence)) + evidence > 0 else 0

    def _names_arms(self) -> bool:
        """Return True, since it knows arm 0 from arm 1."""
        return True

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` unless there are two arms."""
        require(arms == 2, f"zollman chooses between two arms, and there are {arms}")

    def _notices_on(self, bandit: Any) -> list[str]:
        """Return a warning if the arms are not those that its beliefs assume."""
        tosses, means = getattr(bandit, "trials", 1), bandit.means or (0, 0)
        is_true = means[0] == 0.5 and isclose(abs(means[1] - 0.5), self.e)
        if is_true and tosses == self.trials:
            return []
        return [
            "zollman's beliefs do not fit these arms: it takes their means to be 0.5 and "
            "0.5 ± policy.e, and a play to be policy.trials tosses"
        ]
