"""The arms: what they pay, and how that changes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from socialbandits.core.components import Component, Count, Probability, Shape, Whole
from socialbandits.core.limits import check_limit
from socialbandits.core.randomness import ARMS, below, beta, fold, uniform
from socialbandits.errors import located, require
from socialbandits.world.groups import Selection
from socialbandits.world.hooks import call_hook
from socialbandits.world.mind import Mind

_REWARD_STEPS = 2.0**24


def on_grid(reward: float) -> float:
    """Rewards are multiples of 2⁻²⁴, so that their sums are exact in any order."""
    return int(reward * _REWARD_STEPS + 0.5) / _REWARD_STEPS


@dataclass(frozen=True)
class Change(Component):
    """From `round` on, the arms have new `means`, or one `arm` has a new `mean`.

    Attributes:
        round: The first round with the new means, from 2.
        means: A mean for every arm that was there from the start.
        arm: The one arm that changes, from 0.
        mean: Its new mean.
    """

    role = "bandit.changes"
    round: Count
    means: tuple[Probability, ...] | None = None
    arm: Whole | None = None
    mean: Probability | None = None

    def validate(self) -> None:
        require(self.round > 1, "bandit.changes.round is 1; set the first means in bandit.means")
        require(
            (self.means is None) == (self.arm is not None) == (self.mean is not None),
            "a change needs either means, or both arm and mean",
        )


@dataclass(frozen=True)
class NewArm(Selection):
    """An arm launched midway and known at first only to chosen agents.

    Pick those agents as for a `Group`: by `nodes`, `where`, `top`, `share` or `count`.

    Attributes:
        mean: Its mean reward. It is numbered after the other arms.
        round: The round of its launch.
        window: An agent has adopted it once it takes most of so many rounds.
    """

    role = "bandit.new_arm"
    mean: Probability
    round: Count
    window: Count = 50


@dataclass(frozen=True)
class Bandit(Component):
    """Arms with rewards in [0, 1]. A kind of bandit adds the hook `pay`."""

    role = "bandit"
    means: tuple[Probability, ...] | None = None
    _: KW_ONLY
    arms: Count | None = None
    changes: tuple[Change, ...] = field(default=(), metadata={"part": Change})
    new_arm: NewArm | None = field(default=None, metadata={"part": NewArm})

    def validate(self) -> None:
        require(
            self.means or (self.arms and self.means is None),
            "the bandit has no arms; give means = [0.6, 0.4], or arms = 10 to draw the means",
        )
        require(
            self.arms in (None, self.first_arms),
            f"bandit.arms is {self.arms} but there are {self.first_arms} means; give only one",
        )
        check_limit("arms", self.all_arms)
        require(isinstance(self.changes, tuple), "bandit.changes should be a list of changes")
        require(not isinstance(self.new_arm, tuple), "bandit.new_arm should be one table")
        for earlier, later in pairwise(self.changes):
            require(earlier.round <= later.round, "list bandit.changes in order of their rounds")
        for change in self.changes:
            require(
                change.means is None or len(change.means) == self.first_arms,
                f"the change at round {change.round} should have {self.first_arms} means",
            )
            launched = self.new_arm is not None and self.new_arm.round <= change.round
            require(
                (change.arm or 0) < self.first_arms + launched,
                f"the change at round {change.round} names arm {change.arm}; "
                f"the arms then are 0 to {self.first_arms + launched - 1}",
            )

    @property
    def first_arms(self) -> int:
        return len(self.means) if self.means else self.arms or 0

    @property
    def all_arms(self) -> int:
        return self.first_arms + (self.new_arm is not None)

    @property
    def turning_points(self) -> list[int]:
        """The rounds, after the first, in which some mean is not what it was."""
        rounds = {change.round for change in self.changes}
        if self.new_arm and self.new_arm.round > 1:
            rounds.add(self.new_arm.round)
        return sorted(rounds)

    def means_at(self, round_: int, run_keys: np.ndarray) -> np.ndarray:
        """[run, arm]. Before its launch a new arm has mean 0, so it is never the best."""
        means = np.zeros((len(run_keys), self.all_arms))
        means[:, : self.first_arms] = self.means or uniform(
            fold(fold(run_keys, ARMS)[:, None], np.arange(self.first_arms))
        )
        self.move_means(means, 1, round_)
        return means

    def move_means(self, means: np.ndarray, first: int, last: int) -> None:
        """Apply the launch and the changes of rounds `first` to `last`. Arms are the last axis."""
        if self.new_arm and first <= self.new_arm.round <= last:
            means[..., -1] = self.new_arm.mean
        for change in self.changes:
            if not first <= change.round <= last:
                continue
            if change.means:
                means[..., : self.first_arms] = change.means
            else:
                means[..., change.arm] = change.mean

    def checked_means(self, means: Any, round_: int) -> tuple[float, ...]:
        """Means that a model is given by hand after `round_` has begun."""
        try:
            values = tuple(map(float, means))
        except (TypeError, ValueError):
            values = ()
        require(
            len(values) == self.all_arms and all(0 <= mean <= 1 for mean in values),
            f"model.means is {means!r}; give {self.all_arms} means in [0, 1], one for each arm",
        )
        if self.new_arm and self.new_arm.round > max(1, round_):
            require(
                values[-1] == 0,
                f"the new arm is launched in round {self.new_arm.round}; "
                "until then, leave the last of model.means at 0",
            )
        return values

    def notices(self) -> list[str]:
        return []

    def reward(self, mind: Mind, arm: int, means: Sequence[float], key: int) -> float:
        """What `pay` gives to the agent with this mind, in Python."""
        return call_hook(self, "pay", mind, arm=arm, true_mean=means, key=key)[0]


def hears_of_new_arm(t: int, launch: int, is_told: bool, watched: float) -> bool:
    """Whether an agent knows of the new arm in round t. `watched` is its count for that arm."""
    return t >= launch and (is_told or watched > 0)


@dataclass(frozen=True)
class Bernoulli(Bandit):
    """Arms that pay 1 or 0.

    Attributes:
        means: Each arm's chance of paying.
        arms: In place of `means`, how many arms; their means are drawn uniformly for each run.
        changes: `Change`s to the means, in order.
        new_arm: A `NewArm`.
    """

    kind = "bernoulli"

    def pay(self, true_mean: float, key: int) -> float:
        return 1.0 if uniform(key) < true_mean else 0.0


@dataclass(frozen=True)
class Beta(Bandit):
    """Arms that pay a Beta(κ · mean, κ · (1 − mean)) draw. Takes the arguments of `Bernoulli`.

    Attributes:
        concentration: κ. The higher it is, the nearer rewards lie to their mean.
    """

    kind = "beta"
    concentration: Shape = 4.0

    def pay(self, true_mean: float, key: int) -> float:
        kappa = self.concentration
        if kappa * true_mean == 0.0 or true_mean == 1.0:
            return on_grid(true_mean)
        return on_grid(beta(key, kappa * true_mean, kappa * (1.0 - true_mean)))


@dataclass(frozen=True)
class Resampled(Bandit):
    """Arms that pay one of their recorded rewards, drawn with replacement.

    An arm's true mean is the mean of its record. Give one of the two arguments, by name.

    Attributes:
        rewards: For each arm, its rewards in [0, 1].
        path: A table with the columns arm and reward, or with a column for each arm.
        columns: The table's columns by role, as in `{"arm": "option", "reward": 3}`.
        separator: The character between its cells.
        encoding: That of its text.
    """

    kind = "resampled"
    means: tuple[float, ...] | None = field(default=None, init=False)
    _: KW_ONLY
    rewards: tuple[tuple[Probability, ...], ...] | None = None
    path: str | None = None
    columns: dict[str, str | int] | str | None = None
    separator: str | None = None
    encoding: str | None = None
    pool: tuple[float, ...] = field(default=(), init=False, repr=False)
    starts: tuple[int, ...] = field(default=(), init=False, repr=False)

    def validate(self) -> None:
        from socialbandits.readers.rewards import read_rewards

        require((self.rewards is None) != (self.path is None), "give either rewards or path")
        require(
            not (self.changes or self.new_arm),
            "recorded rewards cannot change or gain an arm; use bernoulli or beta arms",
        )
        records: Any = self.rewards
        if self.path:
            with located(self.path):
                arms, said = read_rewards(
                    Path(self.path), self.columns, self.separator, self.encoding
                )
            records = arms.values()
            object.__setattr__(self, "_notices", [f"{Path(self.path).name}: {x}" for x in said])
        require(records and all(records), "every arm needs at least one recorded reward")
        records = [sorted(map(on_grid, record)) for record in records]  # rows' order is no matter
        object.__setattr__(self, "means", tuple(sum(each) / len(each) for each in records))
        object.__setattr__(self, "pool", tuple(chain(*records)))
        object.__setattr__(self, "starts", tuple(accumulate(map(len, records), initial=0)))
        super().validate()

    def notices(self) -> list[str]:
        return getattr(self, "_notices", [])

    def checked_means(self, means: Any, round_: int) -> tuple[float, ...]:
        values = super().checked_means(means, round_)
        require(
            values == self.means,
            "recorded rewards do not follow model.means; use Bernoulli or Beta arms to change them",
        )
        return values

    def pay(self, arm: int, key: int) -> float:
        first = self.starts[arm]
        return self.pool[first + below(key, self.starts[arm + 1] - first)]
