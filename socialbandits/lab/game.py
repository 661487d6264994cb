"""The rules of one game. Its whole state follows from its moves."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialbandits.core.randomness import REWARDS, agent_key, fold, run_key
from socialbandits.policies import Policy
from socialbandits.world.mind import Mind
from socialbandits.world.payouts import Bernoulli
from socialbandits.world.regret import gaps_of, regret_of

PERSON = "person"


class Move(NamedTuple):
    round: int
    seat: int
    arm: int
    reward: float
    played_by: str
    response_ms: int | None


class OutOfTurn(Exception):
    """A choice that the game cannot take now."""


class Game:
    def __init__(
        self, setup: dict[str, Any], moves: list[Move], handed_over: dict[int, str]
    ) -> None:
        self.setup, self.seats = setup, setup["seats"]
        self.moves: list[list[Move]] = [[] for _ in self.seats]
        for move in sorted(moves, key=lambda move: move.round):
            self.moves[move.seat].append(move)
        self._bandit, self._key = Bernoulli(setup["means"]), run_key(setup["seed"], 0)
        self.minds: dict[int, Mind] = {}
        for seat, details in enumerate(self.seats):
            if kind := handed_over.get(seat, details["policy"]):
                self.minds[seat] = self._mind(seat, kind)

    @property
    def finished_rounds(self) -> int:
        return min(map(len, self.moves))

    @property
    def over(self) -> bool:
        return self.finished_rounds == self.setup["rounds"]

    def choose(self, seat: int, round_: int, button: str, response_ms: int | None) -> list[Move]:
        """The new moves: none for a repeat, and the policies' too if the round is complete."""
        own, arm = self.moves[seat], self.setup["arm_of_button"][ascii_uppercase.index(button)]
        if round_ <= len(own):
            if own[round_ - 1].arm == arm:
                return []
            raise OutOfTurn(f"round {round_} is already played")
        if seat in self.minds:
            raise OutOfTurn("the host has handed this seat over")
        if self.over or round_ != self.finished_rounds + 1:
            raise OutOfTurn(f"round {round_} is not open")
        return [self._play(seat, arm, PERSON, response_ms), *self.let_policies_play()]

    def hand_over(self, seat: int, kind: str) -> list[Move]:
        if seat in self.minds or self.over:
            raise OutOfTurn("no person has play left in this seat")
        self.minds[seat] = self._mind(seat, kind)
        return self.let_policies_play()

    def let_policies_play(self) -> list[Move]:
        """Policies move last in a round, and see only the rounds before it, as people do."""
        made = []
        while not self.over and set(waiting := self.waiting_for()) <= set(self.minds):
            done = self.finished_rounds
            for seat in waiting:
                mind = self.minds[seat]
                for t in range(mind.t - 1, done):
                    mind.update(self.moves[seat][t].arm, self.moves[seat][t].reward)
                    mind.observe(
                        [self.moves[other][t].arm for other in self.seats[seat]["watches"]]
                    )
                made.append(self._play(seat, mind.choose(), mind.policy.kind, None))
        return made

    def waiting_for(self) -> list[int]:
        done = self.finished_rounds
        return [seat for seat, own in enumerate(self.moves) if len(own) == done and not self.over]

    def button(self, move: Move) -> str:
        return ascii_uppercase[self.setup["arm_of_button"].index(move.arm)]

    def regret(self, seat: int) -> float:
        means = np.array(self.setup["means"])
        plays = np.bincount([move.arm for move in self.moves[seat]], minlength=len(means))
        return float(regret_of(plays, gaps_of(means)))

    def table(self) -> pd.DataFrame:
        """`arm` is the same in every game, A being the first mean; `button` is what was shown."""
        rows = [
            (
                move.round,
                self.seats[move.seat]["number"],
                ascii_uppercase[move.arm],
                move.reward,
                self.button(move),
                move.played_by,
                move.response_ms,
                self._watched(move.seat),
            )
            for own in self.moves
            for move in own
        ]
        names = [
            "round",
            "player",
            "arm",
            "reward",
            "button",
            "played_by",
            "response_ms",
            "watches",
        ]
        return pd.DataFrame(rows, columns=names).sort_values(["round", "player"])

    def _watched(self, seat: int) -> str:
        numbers = sorted(self.seats[other]["number"] for other in self.seats[seat]["watches"])
        return " ".join(map(str, numbers))

    def _mind(self, seat: int, kind: str) -> Mind:
        mind = Mind(Policy.of_kind(kind)(), len(self.setup["means"]), self._key, seat)
        mind.watch(len(self.seats[seat]["watches"]))
        return mind

    def _play(self, seat: int, arm: int, played_by: str, response_ms: int | None) -> Move:
        round_ = len(self.moves[seat]) + 1
        key = fold(agent_key(self._key, REWARDS, seat), round_)
        reward = self._bandit.pay(self.setup["means"][arm], key)
        self.moves[seat].append(Move(round_, seat, arm, reward, played_by, response_ms))
        return self.moves[seat][-1]
