"""The built-in kinds of arm."""

from dataclasses import KW_ONLY, dataclass, field
from itertools import accumulate, chain
from math import inf
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Le

from socialbandits.core.beta_draws import beta
from socialbandits.core.components import Count, Mean, Probability, Shape, Spread
from socialbandits.core.input_files import UsedColumns
from socialbandits.core.randomness import below, binomial, normal, uniform
from socialbandits.errors import located, require
from socialbandits.world.bandit import Bandit
from socialbandits.world.policy import UNIT, Range

_REWARD_STEPS = 2.0**24


def on_grid(reward: float) -> float:
    """Return the multiple of 2⁻²⁴ that is nearest to a reward."""
    return int(reward * _REWARD_STEPS + 0.5) / _REWARD_STEPS


class _OnOwnGrid(Bandit):
    """Rounds its own rewards, to multiples of 2⁻²⁴."""

    # The finer grid of other arms would change every seeded run on these.

    reward_range = UNIT

    @property
    def reward_step(self) -> float:
        """Return 0, for no further rounding, unless a subclass has changed the range."""
        return 0.0 if self.reward_range == UNIT else super().reward_step


@dataclass(frozen=True)
class Bernoulli(_OnOwnGrid):
    """Pays 1 with the chance of the arm's mean, or else 0. It takes `Bandit`'s arguments.

    Examples:
        >>> import socialbandits as sb
        >>> given, drawn_for_each_run = sb.Bernoulli([0.6, 0.4]), sb.Bernoulli(arms=10)
    """

    kind = "bernoulli"

    def pay(self, true_mean: float, key: int) -> float:
        """Return 1 with the chance `true_mean`, or else 0."""
        return 1.0 if uniform(key) < true_mean else 0.0


@dataclass(frozen=True)
class WinLoss(Bandit):
    """Pays one of two amounts, each as often as gives the arm's mean.

    It takes `Bandit`'s arguments. Means are amounts too, and not chances.

    Attributes:
        win: The higher amount.
        loss: The lower amount.

    Examples:
        >>> import socialbandits as sb
        >>> sb.WinLoss([2, -1], win=10, loss=-5).reward_range
        (-5.0, 10.0)
    """

    kind = "win-loss"
    _: KW_ONLY
    win: Mean = 1.0
    loss: Mean = 0.0

    @property
    def reward_range(self) -> Range:  # type: ignore[override]
        """Return the two amounts, the lower first."""
        return self.loss, self.win

    def validate(self) -> None:
        """Raise `InputError` unless a win is above a loss, and the means lie between them."""
        require(self.loss < self.win, f"bandit.win is {self.win:g}; it must be above bandit.loss")
        super().validate()

    def _spreads(self) -> tuple[float, ...]:
        """Return the distance between its two amounts."""
        return (self.win - self.loss,)

    def pay(self, true_mean: float, key: int) -> float:
        """Return `win` or `loss`, with the chances that make their mean `true_mean`."""
        chance = (true_mean - self.loss) / (self.win - self.loss)
        return self.win if uniform(key) < chance else self.loss


@dataclass(frozen=True)
class Beta(_OnOwnGrid):
    """Pays a Beta(κ · mean, κ · (1 − mean)) draw. It takes `Bandit`'s arguments.

    Attributes:
        concentration: κ. The higher it is, the nearer rewards lie to their mean.

    Examples:
        >>> import socialbandits as sb
        >>> arms = sb.Beta([0.6, 0.4], concentration=10)
    """

    kind = "beta"
    concentration: Shape = 4.0

    def pay(self, true_mean: float, key: int) -> float:
        """Return a Beta draw whose mean is `true_mean`."""
        kappa = self.concentration
        if kappa * true_mean == 0.0 or true_mean == 1.0:
            return on_grid(true_mean)
        return on_grid(beta(key, kappa * true_mean, kappa * (1.0 - true_mean)))


@dataclass(frozen=True)
class Binomial(Bandit):
    """Pays the share of successes in some tosses. It takes `Bandit`'s arguments.

    Attributes:
        trials: The tosses in one play.

    Examples:
        >>> import socialbandits as sb
        >>> arms = sb.Binomial([0.5, 0.501], trials=1000)
    """

    kind = "binomial"
    reward_range = UNIT
    trials: Annotated[Count, Le(10**9)] = field(kw_only=True)

    def pay(self, true_mean: float, key: int) -> float:
        """Return the share of `trials` tosses that succeed, each with the chance `true_mean`."""
        return binomial(key, self.trials, true_mean) / self.trials


@dataclass(frozen=True)
class Gaussian(Bandit):
    """Pays a normal draw, on any scale and of either sign. It takes `Bandit`'s arguments.

    Attributes:
        sd: The standard deviation of rewards: one number, or one for each arm.

    Examples:
        >>> import socialbandits as sb
        >>> safe_and_risky = sb.Gaussian([3, 4], sd=[0.5, 5])
    """

    kind = "gaussian"
    reward_range = (-inf, inf)
    sd: Spread | tuple[Spread, ...] = 1.0
    sds: tuple[float, ...] = field(default=(), init=False, repr=False)

    def validate(self) -> None:
        """Raise `InputError` unless there is one `sd`, or one for each arm; then fill in `sds`."""
        super().validate()
        sds = self.sd if isinstance(self.sd, tuple) else (self.sd,) * self.all_arms
        require(
            len(sds) == self.all_arms,
            f"bandit.sd lists {len(sds)} for {self.all_arms} arms; give one, or one for each",
        )
        object.__setattr__(self, "sds", sds)

    def _spreads(self) -> tuple[float, ...]:
        """Return each arm's standard deviation."""
        return self.sds

    def _pays_by_number(self) -> bool:
        """Return whether its arms differ in more than their means."""
        return type(self).pay is not Gaussian.pay or len(set(self.sds[: self.first_arms])) > 1

    def pay(self, true_mean: float, arm: int, key: int) -> float:
        """Return a normal draw around `true_mean`, with the arm's standard deviation."""
        return true_mean + self.sds[arm] * normal(key)


@dataclass(frozen=True)
class Resampled(_OnOwnGrid):
    """Pays one of the arm's recorded rewards, drawn with replacement.

    An arm's true mean is the mean of its record. Give one of the two arguments, by name.

    Attributes:
        rewards: For each arm, its rewards in [0, 1].
        path: A table with the columns arm and reward, or with a column for each arm.
        columns: The table's columns by role, as in `{"arm": "option", "reward": 3}`.
        separator: The character between its cells.
        encoding: That of its text.

    Examples:
        >>> import socialbandits as sb
        >>> sb.Resampled(rewards=[[0, 1], [0.25]]).means
        (0.5, 0.25)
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
        """Read the recorded rewards and work out their means, or raise `InputError`."""
        from socialbandits.readers.rewards import read_rewards

        require((self.rewards is None) != (self.path is None), "give either rewards or path")
        require(
            self.is_fixed,
            "recorded rewards cannot change or gain an arm; use bernoulli or beta arms",
        )
        records: Any = self.rewards
        if self.path:
            with located(self.path):
                how = self.columns, self.separator, self.encoding, self.arms
                read = read_rewards(Path(self.path), *how)
            records, name = read.by_arm.values(), Path(self.path).name
            object.__setattr__(self, "_notices", [f"{name}: {said}" for said in read.notices])
            object.__setattr__(self, "_used", {"path": read.used})
        require(records and all(records), "every arm needs at least one recorded reward")
        records = [sorted(map(on_grid, record)) for record in records]  # rows' order is no matter
        object.__setattr__(self, "means", tuple(sum(each) / len(each) for each in records))
        object.__setattr__(self, "pool", tuple(chain(*records)))
        object.__setattr__(self, "starts", tuple(accumulate(map(len, records), initial=0)))
        super().validate()

    def notices(self) -> list[str]:
        """Return what the reader had to say about the file of rewards."""
        return getattr(self, "_notices", [])

    def _used_parts(self) -> dict[str, UsedColumns]:
        """Return which columns of its file were read, so that only those are archived."""
        return getattr(self, "_used", {})

    def checked_means(self, means: Any, round_: int) -> tuple[float, ...]:
        """Return the means, or raise `InputError` if they are not those of the records."""
        values = super().checked_means(means, round_)
        require(
            values == self.means,
            "recorded rewards do not follow model.means; use Bernoulli or Beta arms to change them",
        )
        return values

    def pay(self, arm: int, key: int) -> float:
        """Return one of the arm's recorded rewards, at random."""
        first = self.starts[arm]
        return self.pool[first + below(key, self.starts[arm + 1] - first)]
