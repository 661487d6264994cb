"""Agents who follow a script: the targets and promoters that learners are set beside."""

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from math import isnan, nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from socialbandits.core.components import Count, Probability, Whole
from socialbandits.core.input_files import UsedColumns
from socialbandits.core.randomness import below, fold, uniform
from socialbandits.errors import counted, located, require
from socialbandits.world.policy import Policy
from socialbandits.world.reward_ranges import LARGEST, covers, shown

if TYPE_CHECKING:
    from socialbandits.readers.recordings.players import RecordedPlayer

_FINEST = 2.0**-32  # rewards are multiples of a power of two, so that their sums are exact


def extreme_arm(true_mean: Sequence[float], arms: int, sign: int) -> int:
    """Return the first of the best arms if `sign` is 1, or of the worst if it is −1."""
    found = 0
    for arm in range(1, arms):
        if sign * true_mean[arm] > sign * true_mean[found]:
            found = arm
    return found


class _Scripted(Policy):
    """Follows a script, with no opening, and is left out of the learners' measures."""

    opening = False
    scripted = True


@dataclass(frozen=True)
class AlphaOptimal(_Scripted):
    """Plays the best arm with probability α, and otherwise another arm, uniformly.

    Attributes:
        alpha: α.

    Examples:
        >>> import socialbandits as sb
        >>> expert = sb.Group("expert", sb.AlphaOptimal(0.9), nodes=[0])
    """

    kind = "alpha-optimal"
    alpha: Probability

    def choose(self, true_mean: Sequence[float], arms: int, key: int) -> int:
        """Return the best arm with the chance α, or else another at random."""
        best = extreme_arm(true_mean, arms, 1)
        if uniform(key) < self.alpha:
            return best
        return (best + 1 + below(fold(key, 0), arms - 1)) % arms


@dataclass(frozen=True)
class Stubborn(_Scripted):
    """Always plays one arm.

    Attributes:
        arm: Its number, from 0; or `"best"` or `"worst"`, of the moment, among the arms it knows.

    Examples:
        >>> import socialbandits as sb
        >>> sb.Stubborn("worst").choose(true_mean=[0.6, 0.4], arms=2)
        1
    """

    kind = "stubborn"
    arm: Whole | Literal["best", "worst"]

    @property
    def sign(self) -> int:
        """Return 1 if it plays the best arm, −1 if the worst, and 0 if an arm by number."""
        return {"best": 1, "worst": -1}.get(str(self.arm), 0)

    @property
    def number(self) -> int:
        """Return the number of its arm, or 0 if it plays the best or the worst."""
        return self.arm if isinstance(self.arm, int) else 0

    def choose(self, true_mean: Sequence[float], arms: int) -> int:
        """Return its arm: the given number, or the best or worst of the moment."""
        return extreme_arm(true_mean, arms, self.sign) if self.sign else self.number

    def _names_arms(self) -> bool:
        """Return whether its arm is given by number."""
        return not self.sign

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` if its arm is not among so many."""
        require(self.number < arms, f"policy.arm is {self.arm}; the arms are 0 to {arms - 1}")


@dataclass(frozen=True)
class Replay(_Scripted):
    """Plays a recorded sequence of arms, and is paid the rewards that were recorded with them.

    Attributes:
        path: A recording.
        player: The player's position in the file, from 1.
        actions: In place of a file, the arms' numbers from 0.
        columns: The file's columns by role, as in `{"player": "person", "arm": 4}`.
        arms: The arms as the file writes them, in the order of the means.
        separator: The character between its cells.
        encoding: That of its text.
        missed: The codes that it has for no choice, such as `"timeout"` or `-1`.

    Examples:
        >>> import socialbandits as sb
        >>> sb.Replay(actions=[0, 1, 1]).choose(t=2)
        1
    """

    kind = "replay"
    path: str | None = None
    player: Count = field(default=1, metadata={"for_all": True})  # it cannot be drawn
    actions: tuple[Whole, ...] | None = None
    _: KW_ONLY
    columns: dict[str, str | int] | str | None = None
    arms: tuple[str | int, ...] | None = None
    separator: str | None = None
    encoding: str | None = None
    missed: tuple[str | int, ...] | str | int | None = None
    script: tuple[int, ...] = field(init=False, repr=False, default=())
    script_rewards: tuple[float, ...] = field(init=False, repr=False, compare=False, default=())
    _recorded: "RecordedPlayer | None" = field(init=False, repr=False, compare=False, default=None)
    _used: UsedColumns | None = field(init=False, repr=False, compare=False, default=None)
    _is_paid_by_bandit: bool = field(init=False, repr=False, default=False)
    _means_move: bool = field(init=False, repr=False, compare=False, default=False)
    _notices: tuple[str, ...] = field(init=False, repr=False, compare=False, default=())

    def validate(self) -> None:
        """Read the recording, or take the listed actions, as the script; or raise `InputError`."""
        require((self.path is None) == bool(self.actions), "replay needs either path or actions")
        object.__setattr__(self, "script", self.actions)
        if self.path is not None:
            from socialbandits.readers.recordings import read_recording

            how = self.columns, self.arms, self.separator, self.encoding, self.missed
            recording = read_recording(Path(self.path), *how)
            object.__setattr__(self, "_notices", tuple(recording.notices))
            object.__setattr__(self, "_used", recording.used)
            self._follow(recording.player(self.player))

    def _used_parts(self) -> dict[str, UsedColumns]:
        """Return which columns of the recording were read, so that only those are archived."""
        return {"path": self._used} if self._used else {}

    def _follow(self, player: "RecordedPlayer") -> None:
        """Take a recorded player's arms as the script."""
        object.__setattr__(self, "_recorded", player)
        # An arm that has no number is refused by `check_fit`.
        object.__setattr__(self, "script", tuple(arm or 0 for arm in player.arms))

    def _for_arms(self, arms: int) -> Policy:
        """Return the replay with the recording's arms numbered for a bandit of so many."""
        if self._recorded is None:
            return self
        with located(self.path):
            player = self._recorded.for_arms(arms)
        if player.names is self._recorded.names:
            return self
        fitted = copy(self)
        fitted._follow(player)
        return fitted

    def _for_bandit(self, bandit: Any) -> Policy:
        """Return the replay with its arms numbered, and its rewards rounded, for this bandit."""
        fitted: Any = self._for_arms(bandit.all_arms)
        step, rewards = bandit.reward_step or _FINEST, []
        if self._is_paid_as_recorded(bandit):
            plays = zip(
                fitted.script, fitted._recorded.arms, fitted._recorded.rewards, strict=False
            )
            rewards = [
                round(paid / step) * step if paid is not None and arm == recorded else nan
                for arm, recorded, paid in plays
            ]
        if self._recorded:
            object.__setattr__(fitted := copy(fitted), "script_rewards", tuple(rewards))
            object.__setattr__(fitted, "_means_move", not bandit.is_fixed)
        return fitted

    def _known_rewards(self) -> list[float]:
        """Return the recorded rewards that are not missing; none if the bandit pays instead."""
        recorded = self._recorded.rewards if self._recorded and not self._is_paid_by_bandit else []
        return [reward for reward in recorded if reward is not None]

    def _is_paid_as_recorded(self, bandit: Any) -> bool:
        """Return whether there are recorded rewards, and the bandit could pay them all."""
        if not (known := self._known_rewards()):
            return False
        ends = min(known), max(known)
        return covers(bandit.reward_range, ends) and covers((-LARGEST, LARGEST), ends)

    def _names_arms(self) -> bool:
        """Return True, since a script gives arms by number."""
        return True

    def choose(self, t: int) -> int:
        """Return the arm that the script has for round t."""
        return self.script[t - 1]

    def _repay(self, t: int, arm: int, reward: float) -> float:
        """Return the recorded reward for this round and arm, or the drawn `reward` if there is
        none.
        """
        if t > len(self.script_rewards) or arm != self.script[t - 1]:
            return reward
        return reward if isnan(self.script_rewards[t - 1]) else self.script_rewards[t - 1]

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` if the script is too short, or plays an arm that is not there."""
        if self._recorded:
            with located(self.path):
                if self._means_move:
                    self._recorded.check_missed_none(rounds)
                self._recorded.check_fit(arms, rounds)
        require(
            max(self.script) < arms,
            f"policy.actions holds arm {max(self.script)}; the arms are 0 to {arms - 1}",
        )
        require(
            len(self.script) >= (rounds or 0),
            f"policy.actions has {len(self.script)} rounds, and {rounds} are asked for",
        )

    def _notices_on(self, bandit: Any) -> list[str]:
        """Return warnings about recorded rewards that are missing, or do not suit these arms."""
        if not (self._recorded and (known := self._known_rewards())):
            return []
        whose = f"{Path(self.path or '').name}: {self._recorded.name}"
        if not self._is_paid_as_recorded(bandit):
            return [
                f"{whose} was paid {shown((min(known), max(known)))}, and {bandit.kind} arms pay "
                f"{shown(bandit.reward_range)}; so the rewards are drawn, and not the recorded ones"
            ]
        missing = len(self.script) - len(known)
        said = [f"{whose} lacks {counted(missing, 'reward')}; those are drawn"] if missing else []
        if bandit.kind == "bernoulli" and not set(known) <= {0, 1}:
            said.append(f"{whose} is paid as recorded, though all other agents get only 0 or 1")
        return said

    def notices(self) -> list[str]:
        """Return what the reader had to say about the recording."""
        said = [*self._notices, *self._recorded.notices()] if self._recorded else []
        return [f"{Path(self.path or '').name}: {notice}" for notice in said]


def with_drawn_rewards(policy: Policy) -> Policy:
    """Return the policy; if it is a replay, paid by the bandit and not as recorded."""
    if isinstance(policy, Replay):
        object.__setattr__(policy := copy(policy), "_is_paid_by_bandit", True)
    return policy
