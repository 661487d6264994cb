"""A place in the network: its arcs, and the model's own record of what was played there."""

from collections.abc import Sequence

from socialbandits.core.randomness import REWARDS, agent_key
from socialbandits.world.mind import NO_ARM


class Place:
    """Holds what is true of one node. Its agent's mind may differ, since a subclass can edit that.

    A play is first entered, and then counted when the round closes.
    """

    def __init__(self, number: int, run_key: int) -> None:
        self.number, self.reward_key = number, agent_key(run_key, REWARDS, number)
        # Numbers, and not agents: copying a long chain of agents would overflow the stack.
        self.watching: tuple[int, ...] = ()
        self.weights: tuple[float, ...] = ()
        self.is_present = self.is_playing = True
        self.is_removed = False
        self.means: Sequence[float] = ()
        self.gaps: Sequence[float] = ()
        self.closed_gaps: Sequence[float] = ()  # in the latest closed round
        self.born, self.turns, self.regret, self.earned = 1, 0, 0.0, 0.0
        self.plays: list[int] = []  # these two are of the agent who is there now
        self.wins: list[float] = []
        self.kinds: list[str] = []  # of the policies that have been played
        self.entered, self.arm, self.last_arm = 0, NO_ARM, NO_ARM  # the last is of a closed round
        self.reward = self.loss = self.expected = 0.0
        self.paid: float | None = None  # by this round's pull, if there was one

    def enter(self, round_: int, arm: int, kind: str) -> None:
        """Note the arm played in a round, and add its loss to regret. `kind` names the policy."""
        self.entered, self.arm = round_, arm
        if arm == NO_ARM:
            self.loss = self.expected = 0.0
            return
        self.loss, self.expected = self.gaps[arm], self.means[arm]
        self.regret += self.loss
        if kind not in self.kinds:
            self.kinds.append(kind)

    def count(self, reward: float) -> None:
        """Add the entered play, with its reward, to the totals as the round closes."""
        self.last_arm, self.reward, self.paid, self.closed_gaps = self.arm, 0.0, None, self.gaps
        if self.arm != NO_ARM:
            self.reward = reward
            self.plays[self.arm] += 1
            self.wins[self.arm] += reward
            self.turns += 1
            self.earned += reward
