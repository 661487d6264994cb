"""A large clique lists no followers: everyone else's plays are the run's total less one's own."""

import numpy as np

from socialbandits.engine.observing import add_to
from socialbandits.engine.state import Log, Part


def catch_up_in_clique(part: Part, _: Log | None, tile: int, t: int) -> None:
    minds, seats, tally = part.minds, part.seats, part.tally
    last = part.shown.action[1 - t % 2, tile]
    start = np.int64(0)
    while start < seats.width[tile]:
        run, stop = minds.run[tile, start], np.int64(seats.run_end[tile, start])
        lanes = range(np.uint64(start), np.uint64(stop))
        for arm in range(minds.plays.shape[1]):
            total, now = tally.clique_total[run, arm], tally.clique_now[run, arm]
            for lane in lanes:
                minds.watched[tile, arm, lane] = total - minds.plays[tile, arm, lane]
            for lane in lanes:
                minds.watched_last[tile, arm, lane] = now - (last[lane] == arm)
            if len(minds.watched_wins):
                wins = tally.clique_wins[run, arm]
                for lane in lanes:
                    minds.watched_wins[tile, arm, lane] = wins - minds.wins[tile, arm, lane]
        start = stop


def count_clique_moves(part: Part, _: Log, __: int, t: int) -> None:
    shown, now = part.shown, part.tally.clique_now
    for tile in range(len(part.seats.width)):
        for move in range(shown.moves[t % 2, tile]):
            lane = shown.movers[t % 2, tile, move]
            run = part.minds.run[tile, lane]
            now[run, np.uint64(shown.action[t % 2, tile, lane])] += 1
            if t > 1:
                now[run, np.uint64(shown.left[t % 2, tile, move])] -= 1
    add_to(part.tally.clique_total, now)
