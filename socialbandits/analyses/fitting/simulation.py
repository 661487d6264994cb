"""Plays the recorded games again, with each person's fitted policy in their seat."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.games import Game, Games
from socialbandits.analyses.fitting.payoffs import Payoffs
from socialbandits.analyses.fitting.people import Fitted
from socialbandits.analyses.fitting.turns import ONLOOKER, Move, step_through
from socialbandits.core.randomness import FITTING, REWARDS, agent_key, fold, run_key
from socialbandits.errors import located
from socialbandits.running.runner import Runner
from socialbandits.world.mind import Mind

_DECISIONS, _FEWEST_REPEATS, _MOST_REPEATS = 40_000, 8, 100


class Repeat(NamedTuple):
    """One game to be played again, with the parameters of each person in it."""

    game: Game
    payoffs: Payoffs | None
    values: dict[int, np.ndarray]  # by seat
    key: int


class Moves(NamedTuple):
    arms: np.ndarray
    rewards: np.ndarray


def repeats_for(games: Games) -> int:
    """Return how often to play the games again.

    Small recordings are cheap to repeat, and vary the most.
    """
    decisions = sum(game.arms.size for game in games.games)
    return min(max(_DECISIONS // decisions, _FEWEST_REPEATS), _MOST_REPEATS)


def simulated(
    runner: Runner, fitted: Fitted, games: Games, payoffs: list[Payoffs], repeats: int, seed: int
) -> list[Games]:
    """Return the games played again so many times, with each person's fitted policy in their seat.

    Rounds that were missed are missed again, and a policy's moves stay as they were.
    """
    rows = iter(fitted.values)
    seated = [{seat: next(rows) for seat in game.seats_of_people} for game in games.games]
    tasks = [
        Repeat(game, payoffs[n] if payoffs else None, seated[n], _key(seed, repeat, n))
        for repeat in range(repeats)
        for n, game in enumerate(games.games)
    ]
    moves = runner.map(_played, fitted.candidate, tasks, games.arms, saved_as=Moves)
    played = (replace(x.game, **own._asdict()) for x, own in zip(tasks, moves, strict=True))
    return [replace(games, games=list(islice(played, len(games.games)))) for _ in range(repeats)]


def _key(seed: int, repeat: int, game: int) -> int:
    """Return the random key of one repeat of one game."""
    return agent_key(run_key(seed, 1 + repeat), FITTING, game)


def _played(candidate: Candidate, repeat: Repeat, arms: int) -> Moves:
    """Return the moves of one game, played again by fitted policies."""
    game, payoffs, values, key = repeat
    minds = [
        Mind(candidate.at(values[seat]) if seat in values else ONLOOKER, arms, key, seat)
        for seat in range(len(game.players))
    ]
    chosen, paid = game.arms.copy(), np.nan_to_num(game.rewards)

    def play(row: int, seat: int) -> Move:
        if game.by_person[row, seat]:
            chosen[row, seat] = arm = minds[seat].choose()
            luck = fold(agent_key(key, REWARDS, seat), row)
            paid[row, seat] = payoffs.pay(game.first + row, arm, luck) if payoffs else 0.0
        return int(chosen[row, seat]), float(paid[row, seat])

    with located(f'game "{game.name}", played again by the fitted "{candidate.label}"'):
        step_through(game, minds, play)
    return Moves(chosen, paid)
