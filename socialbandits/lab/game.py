"""The rules of one game. A change is checked before anything is touched."""

from copy import copy
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from socialbandits.core.randomness import REWARDS, agent_key, fold, run_key
from socialbandits.policies import Policy
from socialbandits.world.bandit_kinds import Bernoulli
from socialbandits.world.mind import Mind
from socialbandits.world.regret import gaps_of, regret_of

PERSON = "person"
_COLUMNS = (
    *("round", "player", "arm", "reward", "button", "played_by", "response_ms", "watches"),
    *("seat_name", "graph_label", "timed_out", "window"),
)


class Move(NamedTuple):
    """One seat's play in one round, and who or what made it."""

    round: int
    seat: int
    arm: int
    reward: float
    played_by: str
    response_ms: int | None = None
    timed_out: bool = False
    window: int | None = None


class Window(NamedTuple):
    """The one browser window that plays a seat."""

    number: int  # 1 for the first to take the seat
    key: str  # which the window made up for itself


class OutOfTurn(Exception):
    """A change that the game cannot take now."""


@dataclass
class LabGame:
    """One game's setup and moves so far, and the changes that its rules allow."""

    setup: dict[str, Any]
    moves: list[list[Move]]  # for each seat, in order
    handed_over: dict[int, str] = field(default_factory=dict)
    windows: dict[int, Window] = field(default_factory=dict)
    archived: bool = False
    clock_runs: bool | None = None  # as the host set it; until then it waits for all to join

    def __post_init__(self) -> None:
        self.seats: list[dict[str, Any]] = self.setup["seats"]
        self.buttons = list(ascii_uppercase[: len(self.setup["means"])])
        self._bandit, self._key = Bernoulli(self.setup["means"]), run_key(self.setup["seed"], 0)
        self._minds: dict[tuple[int, str], Mind] = {}

    def snapshot(self) -> Self:
        """Return a copy that later changes do not reach."""
        twin = copy(self)
        twin.moves, twin._minds = [list(own) for own in self.moves], {}
        twin.handed_over, twin.windows = dict(self.handed_over), dict(self.windows)
        return twin

    # Where it stands

    @property
    def finished_rounds(self) -> int:
        """Return how many rounds every seat has played."""
        return min(map(len, self.moves))

    @property
    def over(self) -> bool:
        """Return whether every round is finished."""
        return self.finished_rounds == self.setup["rounds"]

    @property
    def begun(self) -> bool:
        """Return whether any person has joined."""
        return any(map(self.has_joined, range(len(self.seats))))

    @property
    def is_on_the_clock(self) -> bool:
        """Return whether the open round can time out."""
        if not self.setup["time_limit"] or self.over or self.archived:
            return False
        if self.clock_runs is not None:
            return self.clock_runs
        return all(self.has_joined(seat) or self.policy_in(seat) for seat in range(len(self.seats)))

    def policy_in(self, seat: int) -> str | None:
        """Return the kind of policy that plays a seat, or None if a person does."""
        return self.handed_over.get(seat, self.seats[seat]["policy"])

    def has_joined(self, seat: int) -> bool:
        """Return whether a person has ever taken the seat."""
        return seat in self.windows or any(move.played_by == PERSON for move in self.moves[seat])

    def is_held_by(self, seat: int, key: str) -> bool:
        """Return whether the browser window with this key plays the seat."""
        return seat in self.windows and self.windows[seat].key == key

    def waiting_for(self) -> list[int]:
        """Return the seats that have yet to play the open round."""
        done = self.finished_rounds
        if done == self.setup["rounds"]:
            return []
        return [seat for seat, own in enumerate(self.moves) if len(own) == done]

    def button(self, move: Move) -> str:
        """Return the letter of the button that plays the move's arm."""
        return self.buttons[self.setup["arm_of_button"].index(move.arm)]

    def regret(self, moves: list[Move]) -> float:
        """Return the regret of some moves: the sum of their arms' gaps to the best mean."""
        means = np.array(self.setup["means"])
        plays = np.bincount([move.arm for move in moves], minlength=len(means))
        return float(regret_of(plays, gaps_of(means)))

    def table(self) -> pd.DataFrame:
        """Return the table to export, with a row for each round and player.

        Arm A is the first mean in every game; `button` is what was shown.
        """
        rows = []
        for seat, own in zip(self.seats, self.moves, strict=True):
            watched = sorted(self.seats[other]["number"] for other in seat["watches"])
            of_seat = {
                "player": seat["number"],
                "watches": " ".join(map(str, watched)),
                "seat_name": seat["name"],
                "graph_label": seat["label"],
            }
            for move in own:
                letters = {"arm": ascii_uppercase[move.arm], "button": self.button(move)}
                rows.append(move._asdict() | of_seat | letters)
        table = pd.DataFrame(rows, columns=_COLUMNS).astype({"timed_out": bool})
        chances = zip(ascii_uppercase, self.setup["means"], strict=False)
        table = table.assign(**{f"chance_{arm}": chance for arm, chance in chances})
        return table.sort_values(["round", "player"])

    # Changes. Those that play return the new moves.

    def join(self, seat: int, key: str, take_over: bool, text_read: str | None) -> None:
        """Give a seat to the browser window with this key, or raise `OutOfTurn`.

        A seat that is taken needs `take_over`. `text_read` must be the host's present text.
        """
        if self.is_held_by(seat, key):
            return
        if self.has_joined(seat) and not take_over:
            raise OutOfTurn("this seat is already taken")
        if not self.over:
            self._check_is_open()
        if text_read not in (None, self.setup["instructions"]):
            raise OutOfTurn("the host has changed the instructions; please read them again")
        earlier = self.windows[seat].number if seat in self.windows else int(self.has_joined(seat))
        self.windows[seat] = Window(earlier + 1, key)

    def choose(
        self, seat: int, round_: int, button: str, response_ms: int | None, key: str | None = None
    ) -> list[Move]:
        """Play a person's button, and return that move and any that policies then make.

        A repeated request makes no move, and one out of turn raises `OutOfTurn`. `key` is that of
        the browser window; a program needs none.
        """
        own, arm = self.moves[seat], self.setup["arm_of_button"][self.buttons.index(button)]
        if key is not None and not self.is_held_by(seat, key):
            raise OutOfTurn("this seat is being played in another window")
        if round_ <= len(own):
            made = own[round_ - 1]
            if made.arm == arm and made.played_by == PERSON:
                return []
            if made.timed_out:
                raise OutOfTurn(f"the time for round {round_} had run out")
            raise OutOfTurn(f"round {round_} is already played")
        if self.policy_in(seat):
            raise OutOfTurn("the host has handed this seat over")
        self._check_is_open()
        if round_ != self.finished_rounds + 1:
            raise OutOfTurn(f"round {round_} is not open")
        window = None if key is None else self.windows[seat].number
        move = self._play(seat, arm, PERSON, response_ms=response_ms, window=window)
        return [move, *self.let_policies_play()]

    def hand_over(self, seat: int, kind: str) -> list[Move]:
        """Give a person's seat to a policy of this kind, and return the moves that follow."""
        self._check_is_open()
        if self.policy_in(seat):
            raise OutOfTurn("a policy already plays this seat")
        self.handed_over[seat] = kind
        return self.let_policies_play()

    def time_out(self, round_: int) -> list[Move]:
        """Let the stand-in play for all who have not chosen in the round, and return the moves.

        There are none if the last click came first.
        """
        if round_ != self.finished_rounds + 1 or not self.is_on_the_clock:
            return []
        moves = [self._let_policy_play(seat) for seat in self.waiting_for()]
        return [*moves, *self.let_policies_play()]

    def let_policies_play(self) -> list[Move]:
        """Play the policies' seats for as long as no person is awaited, and return the moves."""
        made = []
        while (waiting := self.waiting_for()) and all(map(self.policy_in, waiting)):
            made += [self._let_policy_play(seat) for seat in waiting]
        return made

    def _check_is_open(self) -> None:
        """Raise `OutOfTurn` if the game is over or archived."""
        if self.over:
            raise OutOfTurn("the game is over")
        if self.archived:
            raise OutOfTurn("the host has closed this game")

    def _let_policy_play(self, seat: int) -> Move:
        """Play and return a seat's next move by its policy, or else by the stand-in.

        It sees the rounds before this one, as a person does, whoever played them.
        """
        kind = self.policy_in(seat) or self.setup["stand_in"]
        own, watched = self.moves[seat], self.seats[seat]["watches"]
        if (seat, kind) not in self._minds:
            fresh = Mind(Policy.of_kind(kind)(), len(self.buttons), self._key, seat)
            fresh.watch(len(watched))
            self._minds[seat, kind] = fresh
        mind = self._minds[seat, kind]
        arms = self.setup["arm_of_button"]
        if not self.setup["policies_see_buttons"]:
            arms = sorted(arms)
        for t in range(mind.t - 1, len(own)):
            mind.update(arms.index(own[t].arm), own[t].reward)
            mind.observe([arms.index(self.moves[other][t].arm) for other in watched])
        return self._play(seat, arms[mind.choose()], kind, timed_out=not self.policy_in(seat))

    def _play(self, seat: int, arm: int, played_by: str, **how: Any) -> Move:
        """Draw the reward of a seat's next play, and record and return the move."""
        round_ = len(self.moves[seat]) + 1
        key = fold(agent_key(self._key, REWARDS, seat), round_)
        reward = self._bandit.pay(self.setup["means"][arm], key)
        self.moves[seat].append(Move(round_, seat, arm, reward, played_by, **how))
        return self.moves[seat][-1]
