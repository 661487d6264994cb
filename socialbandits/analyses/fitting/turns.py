"""What each person knew at each of their choices. It is the same whatever policy is fitted."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from socialbandits.analyses.fitting.games import Game, Games
from socialbandits.core.limits import check_memory
from socialbandits.policies.baselines import Chance
from socialbandits.world.hook_inputs import KEPT
from socialbandits.world.mind import NO_ARM, Mind

_BYTES_FOR_AN_ARM = 100  # in each turn
Move = tuple[int, float]  # an arm, and its reward
ONLOOKER = Chance()  # for a mind that only counts
_NEW_EACH_TURN = ["t", *(row.name for row in KEPT)]


class Turns(NamedTuple):
    """The rounds in which one seat played. Arrays have a row for each."""

    arm: np.ndarray
    reward: np.ndarray
    is_fitted: np.ndarray
    inputs: dict[str, np.ndarray]  # by name, with a last row for after the last play
    whose: str

    @property
    def choices(self) -> int:
        """Return how many of the turns are fitted."""
        return int(self.is_fitted.sum())

    def only(self, choices: slice) -> "Turns":
        """Return the same turns, with only some of the choices still fitted."""
        is_fitted = np.zeros_like(self.is_fitted)
        is_fitted[np.flatnonzero(self.is_fitted)[choices]] = True
        return self._replace(is_fitted=is_fitted)


def step_through(game: Game, minds: Sequence[Mind], play: Callable[[int, int], Move]) -> None:
    """Take the minds through a game's rounds, each seeing its neighbours.

    `play(row, seat)` gives the move in each round that the seat did not miss.
    """
    sights = game.sights
    for mind, sight in zip(minds, sights, strict=True):
        mind.watch(len(sight.seats), sight.weights)
        mind.t = game.first
    for row, recorded in enumerate(game.arms.tolist()):
        moves: list[Move] = []
        for seat, mind in enumerate(minds):
            if recorded[seat] == NO_ARM:
                moves.append((NO_ARM, 0.0))
                mind.sit_out()
            else:
                moves.append(play(row, seat))
                mind.update(*moves[-1])
        for mind, sight in zip(minds, sights, strict=True):
            seen = [moves[seat] for seat in sight.seats]
            mind.observe([arm for arm, _ in seen], rewards=[reward for _, reward in seen])


def turns_of(games: Games) -> list[Turns]:
    """Return what each of `games.people` knew at each of their choices."""
    choices = sum(int(game.by_person.sum()) for game in games.games)
    if (size := choices * games.arms * _BYTES_FOR_AN_ARM) > 10**8:
        check_memory(size, f"fitting {games}", "fit fewer players at a time")
    is_weighted = games.is_weighted
    kinds = {"t": int} | {
        row.name: int if row.kept == "int32" and not (row.weighted and is_weighted) else float
        for row in KEPT
    }
    return [turns for game in games.games for turns in _turns_in(game, games.arms, kinds)]


def _turns_in(game: Game, arms: int, kinds: dict[str, Any]) -> Iterator[Turns]:
    """Yield the turns of each person in one game, by stepping their minds through it."""
    minds = [Mind(ONLOOKER, arms, 0, 0) for _ in game.players]
    known: list[list[list]] = [[] for _ in minds]
    rewards = np.nan_to_num(game.rewards)  # a policy that needs a missing one has been refused
    chosen, paid = game.arms.tolist(), rewards.tolist()

    def note(seat: int) -> None:
        values = (getattr(minds[seat], name) for name in _NEW_EACH_TURN)
        known[seat].append([each[:] if isinstance(each, list) else each for each in values])

    def as_recorded(row: int, seat: int) -> Move:
        note(seat)
        return chosen[row][seat], paid[row][seat]

    step_through(game, minds, as_recorded)
    for seat in game.seats_of_people:
        note(seat)
        columns = zip(_NEW_EACH_TURN, zip(*known[seat], strict=True), strict=True)
        inputs = {name: np.array(values, kinds[name]) for name, values in columns}
        played = game.arms[:, seat] != NO_ARM
        own = game.arms[played, seat], rewards[played, seat], game.by_person[played, seat]
        yield Turns(*own, inputs, f'player "{game.players[seat]}" in game "{game.name}"')
