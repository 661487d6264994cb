"""The model's own record of what each agent has played."""

from collections import deque

from socialbandits.core.randomness import REWARDS, agent_key
from socialbandits.world.mind import NO_ARM


class PlayRecord:
    """Records what an agent has really done. Its mind may differ, since a subclass can edit that.

    A play is first entered, and then counted when the round closes.
    """

    def __init__(self, arms: int, run_key: int, number: int, delay: int) -> None:
        self.number, self.reward_key = number, agent_key(run_key, REWARDS, number)
        self.is_present = True
        self.plays, self.wins, self.regret = [0] * arms, [0.0] * arms, 0.0
        self.kinds: list[str] = []  # of the policies that it has played
        self.paid: float | None = None  # by this round's pull, if there was one
        self.entered = 0  # the round of the latest entry
        self.arm, self.reward, self.loss = NO_ARM, 0.0, 0.0
        self.last_arm = NO_ARM  # in the latest closed round
        self.past_arms: deque[int] = deque(maxlen=delay + 1)  # in the latest closed rounds

    def enter(self, round_: int, arm: int, loss: float, kind: str) -> None:
        """Note the arm played in a round, and add its `loss` to regret. `kind` names the policy."""
        self.entered, self.arm, self.loss = round_, arm, loss
        self.regret += loss
        if arm != NO_ARM and kind not in self.kinds:
            self.kinds.append(kind)

    def count(self, reward: float) -> None:
        """Add the entered play, with its reward, to the totals as the round closes."""
        self.last_arm, self.reward, self.paid = self.arm, 0.0, None
        self.past_arms.append(self.arm)
        if self.arm != NO_ARM:
            self.reward = reward
            self.plays[self.arm] += 1
            self.wins[self.arm] += reward
