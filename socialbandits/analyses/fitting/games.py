"""Recorded games as arrays: who chose what in each round, what it paid, and who could see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from socialbandits.analyses.fitting.visibility import Neighbours, everybody, nobody
from socialbandits.errors import counted, require

_DIGITS = 12  # that a rescaled reward keeps, so that rewards in any unit give the same numbers


@dataclass(frozen=True)
class Game:
    """The arrays are [round, seat], from the round `first` on."""

    name: str
    players: list[str]
    listed_sights: Sequence[Neighbours] | None  # None if everybody sees everybody
    first: int
    arms: np.ndarray  # NO_ARM in a missed round
    rewards: np.ndarray  # NaN where there is none
    by_person: np.ndarray  # False for a missed round, and for a move that a policy made
    means: tuple[float, ...] = ()  # if they are known; rescaled like the rewards

    @property
    def sights(self) -> Sequence[Neighbours]:
        """Return whom each seat could see."""
        return self.listed_sights or everybody(len(self.players))

    @property
    def seats_of_people(self) -> list[int]:
        """Return the seats in which a person made a choice."""
        return np.flatnonzero(self.by_person.any(axis=0)).tolist()


class Person(NamedTuple):
    """A seat of a game in which a person played."""

    game: Game
    seat: int

    @property
    def label(self) -> str:
        return self.game.players[self.seat]

    def __str__(self) -> str:
        return f'player "{self.label}" in game "{self.game.name}"'


@dataclass(frozen=True)
class Games:
    """All the games of a recording, with what is known of their arms and of who saw whom."""

    games: list[Game]
    arm_names: list[str]
    reward_scale: float | None = None  # if the user gave one
    # How it is known who saw whom: it is "listed", or they played "together" or "alone".
    company: str = "together"
    # What to ask if a policy needs who saw whom, or rewards, and the recording does not say.
    who_saw_whom: str = ""
    which_rewards: str = ""
    # Where a reward is first missing: in a person's seat, and in any seat.
    missing_reward: tuple[str, str] = ("", "")
    notices: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        choices = sum(int(game.by_person.sum()) for game in self.games)
        return (
            f"{counted(choices, 'choice')} among {self.arms} arms, by "
            f"{counted(len(self.people), 'player')} in {counted(len(self.games), 'game')}"
        )

    @property
    def arms(self) -> int:
        return len(self.arm_names)

    @property
    def people(self) -> list[Person]:
        """Return every seat in which a person played, game by game."""
        return [Person(game, seat) for game in self.games for seat in game.seats_of_people]

    @property
    def rewards(self) -> np.ndarray:
        """Return all the rewards that were recorded, as one array."""
        rewards = np.concatenate([game.rewards.ravel() for game in self.games])
        return rewards[~np.isnan(rewards)]

    @property
    def has_means(self) -> bool:
        return all(game.means for game in self.games)

    @property
    def may_be_alone(self) -> bool:
        """Return whether people played alone, or the recording leaves that open."""
        return self.company == "alone" or bool(self.who_saw_whom)

    @property
    def is_weighted(self) -> bool:
        """Return whether anybody's neighbours have weights."""
        return any(sight.weights for game in self.games for sight in game.listed_sights or ())

    def content(self) -> tuple:
        """Return all that decides a result, for a fingerprint."""
        return self.games, self.arm_names, self.reward_scale, self.company

    def unwatched(self) -> "Games":
        """Return the games with nobody seen, which is all that a policy that learns alone needs."""
        games = [replace(game, listed_sights=nobody(len(game.players))) for game in self.games]
        return replace(self, games=games)

    def in_units_of(self, unit: float) -> "Games":
        """Return the games with every reward divided by `unit`."""
        games = [
            replace(game, rewards=(game.rewards / unit).round(_DIGITS), means=())
            for game in self.games
        ]
        return self if unit == 1 else replace(self, games=games)

    def check_has_rewards(self, who: str, way_out: str = "", of_all: bool = False) -> None:
        """Raise `InputError` unless people's choices all have rewards; `of_all`, policies' too."""
        require(
            len(self.rewards),
            f"{who} needs each person's rewards, and the recording has none{way_out}. "
            f"{self.which_rewards}",
        )
        require(
            not self.missing_reward[of_all],
            f"{self.missing_reward[of_all]}: this choice has no reward, and {who} needs it; "
            "fill it in, or empty the choice too if the round was missed",
        )
