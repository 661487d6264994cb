"""What every bandit has: its arms, the range of their rewards, and how their means move."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import pairwise
from math import frexp, inf, isfinite, ldexp
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from socialbandits.core.components import (
    Component,
    Count,
    Mean,
    Probability,
    Spread,
    Whole,
    optional,
)
from socialbandits.core.limits import check_limit
from socialbandits.core.randomness import ARMS, KNOWERS, fold, uniform
from socialbandits.errors import require
from socialbandits.world.groups import Selection
from socialbandits.world.hooks import hook_error, inputs_of, is_users_own
from socialbandits.world.mind import Mind
from socialbandits.world.opening import Order
from socialbandits.world.policy import UNIT, Range
from socialbandits.world.reward_ranges import LARGEST, covers, paid_out_of_range, shown
from socialbandits.world.runs import Runs
from socialbandits.world.tastes import Tastes


def rounded_reward(reward: float, low: float, high: float, step: float) -> float:
    """Return a reward rounded to a multiple of `step`; raise if it is outside `low` to `high`."""
    if not low <= reward <= high:
        raise FloatingPointError
    return np.rint(reward / step) * step if step else reward


@dataclass(frozen=True)
class Change(Component):
    """Gives the arms new `means`, or one `arm` a new `mean`, from `round` on.

    Attributes:
        round: The first round with the new means, from 2.
        means: A mean for every arm that was there from the start.
        arm: The one arm that changes, from 0.
        mean: Its new mean.

    Examples:
        >>> import socialbandits as sb
        >>> arms = sb.Bernoulli([0.6, 0.4], changes=[sb.Change(500, means=[0.4, 0.6])])
    """

    role = "bandit.changes"
    round: Count
    means: tuple[Mean, ...] | None = None
    arm: Whole | None = None
    mean: Mean | None = None

    def validate(self) -> None:
        """Raise `InputError` unless it is after round 1, and gives either all means or one."""
        require(self.round > 1, "bandit.changes.round is 1; set the first means in bandit.means")
        require(
            (self.means is None) == (self.arm is not None) == (self.mean is not None),
            "a change needs either means, or both arm and mean",
        )


@dataclass(frozen=True)
class NewArm(Selection):
    """Launches an arm midway, which at first only chosen agents know of.

    Pick those agents as for a `Group`: by `nodes`, `where`, `top`, `share` or `count`.

    Attributes:
        mean: Its mean reward. It is numbered after the other arms.
        round: The round of its launch.
        window: An agent has adopted it once it takes most of so many rounds.

    Examples:
        >>> import socialbandits as sb
        >>> sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.8, round=200, top=1)).all_arms
        3
    """

    role = "bandit.new_arm"
    mean: Mean
    round: Count
    window: Count = 50

    def _knowers(self, runs: Runs) -> np.ndarray:
        """Return whether each agent is told of it at its launch, as [run, agent]."""
        is_told = np.zeros(runs.membership.shape, bool)
        for run, graph in enumerate(runs.graphs):
            if (told := self.named(graph)) is None:
                key = fold(int(runs.start_keys[run]), KNOWERS)
                told = self.drawn(graph, np.arange(graph.agents), key)
            is_told[run, told] = True
        return is_told


@dataclass(frozen=True)
class Bandit(Component):
    """Describes the arms and how their means move. For your own kind, subclass it with `pay`.

    Like a policy's hooks, `pay` names its inputs, such as `true_mean` and `key`. It returns one
    reward, whose expectation must be `true_mean`.

    Attributes:
        means: Each arm's mean reward.
        arms: In place of `means`, how many arms; their means are drawn from [0, 1) for each run.
        changes: `Change`s to the means, in order.
        new_arm: A `NewArm`.
        redraw: Before each round after the first, the chance that a mean is drawn afresh
            from [0, 1).
        drift: The standard deviation of the normal step that a mean takes if it is not redrawn.
        order: The order in which agents first try the arms: `"shuffled"` for each run, so that
            no result depends on how they are listed, or as `"given"`.
        tastes: `Tastes`, by which each agent's means differ from these.
        reward_range: On the class, the least and the most that an arm can pay.

    Examples:
        >>> import socialbandits as sb
        >>> class Jackpot(sb.Bandit):
        ...     reward_range = (0, 10)
        ...
        ...     def pay(self, true_mean, key):
        ...         return 10.0 if sb.uniform(key) < true_mean / 10 else 0.0
        >>> Jackpot([0.6, 0.4]).all_arms
        2
    """

    role = "bandit"
    reward_range: ClassVar[Range] = (-inf, inf)
    means: tuple[Mean, ...] | None = None
    _: KW_ONLY
    arms: Count | None = None
    changes: tuple[Change, ...] = field(default=(), metadata={"part": Change})
    new_arm: NewArm | None = field(default=None, metadata={"part": NewArm})
    redraw: Probability = 0.0
    drift: Spread = 0.0
    order: Order = "shuffled"
    tastes: Tastes | None = optional(part=Tastes)

    def validate(self) -> None:
        """Raise `InputError` unless the arms, their changes and their range fit together."""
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
        require(not isinstance(self.tastes, tuple), "bandit.tastes should be one table")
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
        self._check_range()

    def _check_range(self) -> None:
        """Raise `InputError` unless `reward_range` is well formed and holds every mean."""
        ends: Any = self.reward_range
        require(
            isinstance(ends, tuple | list)
            and [isinstance(end, Real) for end in ends] == [True, True]
            and ends[0] < ends[1],
            f"{self.kind}.reward_range is {ends!r}; give the least and the most, as in (0, 10)",
        )
        for key, mean in self._given_means():
            require(
                mean >= ends[0], f"{key} {mean}; it should be greater than or equal to {ends[0]:g}"
            )
            require(
                mean <= ends[1], f"{key} {mean}; it should be less than or equal to {ends[1]:g}"
            )
        require(
            (self.means and not self.redraw) or covers(ends, UNIT),
            f"means are drawn from [0, 1), and {self.kind} arms pay in {shown(ends)}; "
            "give bandit.means, and no redraw",
        )

    def _given_means(self) -> list[tuple[str, float]]:
        """Return every mean that the user gave, each with the words that name it in an error."""
        given = [("bandit.means holds", mean) for mean in self.means or ()]
        for change in self.changes:
            given += [("bandit.changes.means holds", mean) for mean in change.means or ()]
            given += [] if change.mean is None else [("bandit.changes.mean is", change.mean)]
        return given + ([("bandit.new_arm.mean is", self.new_arm.mean)] if self.new_arm else [])

    @property
    def first_arms(self) -> int:
        """Return the number of arms, not counting a new arm."""
        return len(self.means) if self.means else self.arms or 0

    @property
    def all_arms(self) -> int:
        """Return the number of arms, counting any new arm."""
        return self.first_arms + (self.new_arm is not None)

    def arms_in(self, round_: int) -> int:
        """Count the arms that have been launched by a round. The others' means are 0.

        Args:
            round_: The round, from 1.

        Returns:
            `first_arms`, plus 1 from the launch of a new arm on.
        """
        return self.first_arms + (self.new_arm is not None and self.new_arm.round <= max(1, round_))

    def _has_alike_arms(self) -> bool:
        """Return whether an arm's number says nothing of it, since all are drawn in one way."""
        return not (self.means or self.changes or self._pays_by_number())

    def _pays_by_number(self) -> bool:
        """Return whether `pay` may treat an arm differently because of its number."""
        return "arm" in inputs_of(type(self), "pay")

    def _frame(self) -> tuple:
        """Return what must stay the same if it takes the place of another within a run."""
        return self.first_arms, self.new_arm, self.tastes

    def _follows_means(self) -> bool:
        """Return whether `pay` goes by the mean that it is given."""
        return "true_mean" in inputs_of(type(self), "pay")

    # How means move

    @property
    def drifts(self) -> bool:
        """Return whether the means drift or are redrawn, and so may move in every round."""
        return bool(self.drift or self.redraw)

    @property
    def is_fixed(self) -> bool:
        """Return whether the arms and their means stay the same for the whole run."""
        return not (self.changes or self.new_arm or self.drifts)

    @property
    def change_rounds(self) -> list[int]:
        """Return the rounds, after the first, that have a change or the launch of the new arm."""
        rounds = {change.round for change in self.changes}
        if self.new_arm and self.new_arm.round > 1:
            rounds.add(self.new_arm.round)
        return sorted(rounds)

    def first_means(self, start_keys: np.ndarray) -> np.ndarray:
        """Work out the means with which some runs start. A new arm's is 0 until its launch.

        Args:
            start_keys: Each run's key for its first means, which parallel worlds share.

        Returns:
            The means, as [run, arm].
        """
        means = np.zeros((len(start_keys), self.all_arms))
        means[:, : self.first_arms] = self.means or uniform(
            fold(fold(start_keys, ARMS)[:, None], np.arange(self.first_arms))
        )
        return means

    def checked_means(self, means: Any, round_: int) -> tuple[float, ...]:
        """Check means that are assigned to a Mesa model, and raise `InputError` if they do not fit.

        Args:
            means: A mean for every arm.
            round_: The latest round that has begun.

        Returns:
            The means, as a tuple of floats.
        """
        try:
            values = tuple(map(float, means))
        except (TypeError, ValueError):
            values = ()
        live = values[: self.arms_in(round_)]
        require(
            len(values) == self.all_arms
            and all(isfinite(mean) and covers(self.reward_range, (mean, mean)) for mean in live),
            f"model.means is {means!r}; give {self.all_arms} means in {shown(self.reward_range)}, "
            "one for each arm",
        )
        if self.new_arm and self.new_arm.round > max(1, round_):
            require(
                values[-1] == 0,
                f"the new arm is launched in round {self.new_arm.round}; "
                "until then, leave the last of model.means at 0",
            )
        return values

    def notices(self) -> list[str]:
        """Return any warnings about how the arms are set up."""
        if self.redraw and not all(0 <= mean <= 1 for _, mean in self._given_means()):
            return ["redraw draws means from [0, 1), and some of the given means lie outside it"]
        return []

    # Rewards

    def _spreads(self) -> tuple[float, ...]:
        """Return the standard deviations of its rewards, if they are known and set their scale."""
        return ()

    @cached_property
    def _usual_means(self) -> list[float]:
        """Return the given means in order, with 0 and 1 if others may lie anywhere between."""
        fills_unit = self.redraw or not self.means or tuple(self.reward_range) == UNIT
        return sorted({*(mean for _, mean in self._given_means()), *(UNIT if fills_unit else ())})

    @cached_property
    def typical_reward(self) -> float:
        """Return the rough size of a reward, which decides only how finely rewards are rounded."""
        return max(0, *map(abs, self._usual_means), *self._spreads(), self.drift) or 1.0

    @cached_property
    def typical_gap(self) -> float:
        """Return the rough size of what one play adds to regret."""
        return self._usual_means[-1] - self._usual_means[0] or self.drift or 1.0

    @property
    def reward_step(self) -> float:
        """Return the power of two to which rewards are rounded, so that their sums are exact."""
        details = [*np.diff(self._usual_means), *self._spreads()]
        finest = min([self.typical_reward / 2**32, *(each / 2**16 for each in details if each)])
        return ldexp(0.5, frexp(max(finest, 1e-180))[1])

    @cached_property
    def _rounding(self) -> tuple[float, ...]:
        """Return the range and step for `rounded_reward`; nothing if `pay` needs no rounding."""
        (low, high), step = map(float, self.reward_range), self.reward_step
        is_needed = step or is_users_own(self)
        return (max(low, -LARGEST), min(high, LARGEST), step) if is_needed else ()

    def reward(self, mind: Mind, arm: int, means: Sequence[float], key: int) -> float:
        """Call `pay` in Python for one play, and check and round what it gives.

        Args:
            mind: What the agent who plays knows.
            arm: The arm that it plays.
            means: Every arm's true mean now.
            key: The random key of this play.

        Returns:
            The reward.
        """
        paid = mind.callers[type(self), "pay", mind.scale](self, mind, arm, means, key)
        try:
            return float(rounded_reward(paid, *self._rounding)) if self._rounding else paid
        except FloatingPointError:
            raise hook_error(self, mind.round, paid_out_of_range(self.reward_range)) from None
