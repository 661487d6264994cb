"""A recorded player, and the choices that they made."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from socialbandits.core.graph import plain_form
from socialbandits.errors import counted, require
from socialbandits.readers.recordings.arms import ArmNames


class Choice(NamedTuple):
    """One recorded choice, its reward, and where in the file it is written."""

    round: int
    arm: str  # as `arm_name` writes it
    reward: float | None
    row: int
    column: int  # from 0
    watches: str | None = None
    played_by: str | None = None

    @property
    def place(self) -> str:
        """Return where the choice is written, for a message: "row 3, column 2"."""
        return f"row {self.row}, column {self.column + 1}"

    @property
    def is_persons(self) -> bool:
        """Return whether a person made the choice, and not a policy that stood in."""
        return not self.played_by or plain_form(self.played_by) in ("person", "human")


@dataclass(frozen=True)
class RecordedPlayer:
    """One person's recorded choices in one game."""

    name: str
    game: str  # empty if the recording has just one
    choices: list[Choice]  # in order; a missed round has none
    names: ArmNames = field(default_factory=ArmNames)
    label: str = ""  # as the file writes it
    first_round: int = 1  # of the game

    @property
    def arms(self) -> list[int | None]:
        """Return the arm of each choice, from 0; None where its name means no arm."""
        numbers = {name: self.names.number(name) for name in {each.arm for each in self.choices}}
        return [numbers[choice.arm] for choice in self.choices]

    @property
    def rewards(self) -> list[float | None]:
        """Return the reward of each choice; None where none is recorded."""
        return [choice.reward for choice in self.choices]

    def for_arms(self, arms: int) -> "RecordedPlayer":
        """Return the player with the arms' names matched to a bandit of so many arms."""
        return replace(self, names=self.names.for_arms(arms))

    def notices(self) -> list[str]:
        """Return what a user who replays the player should know: the arms' order, and stand-ins."""
        said = self.names.notices()
        if moves := moves_by_policies([self]):
            said.append(f"{self.name} is replayed with moves that no person made: {moves}")
        return said

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` unless the choices fit so many arms, and last for so many rounds."""
        self.names.check_fit({choice.arm for choice in self.choices}, arms)
        require(
            len(self.choices) >= (rounds or 0),
            f"{self.choices[-1].place}: {self.name} ends after "
            f"{counted(len(self.choices), 'round')}, and {rounds} are asked for; "
            "play fewer rounds, or fill in any that are missing",
        )

    def check_missed_none(self, rounds: int | None) -> None:
        """Raise if a choice among the first so many would be replayed before its own round."""
        for played, choice in enumerate(self.choices[: rounds or 0]):
            require(
                choice.round == self.first_round + played,
                f"{self.name} missed round {self.first_round + played}, and a replay cannot sit a "
                "round out. Later choices would be judged by the means of earlier rounds; use "
                f"means that hold still, or play at most {counted(played, 'round')}",
            )


def moves_by_policies(players: Iterable[RecordedPlayer]) -> str:
    """Return words that count the moves that policies made for these players; "" if none did.

    Each policy's name is shown, so that a misspelt "person" is noticed.
    """
    choices = (choice for player in players for choice in player.choices)
    makers = Counter(choice.played_by for choice in choices if not choice.is_persons)
    return ", ".join(f'{counted(number, "move")} by "{by}"' for by, number in makers.items())
