"""The phases that keep the lanes and the table of agents in step, around the modules' steps."""

import numpy as np

from socialbandits.engine.hook_loops import blank_mind
from socialbandits.engine.state import WIDTH, Log, ThreadState
from socialbandits.engine.steps import take_steps
from socialbandits.world.mind import seen_degree
from socialbandits.world.module import CHOICE, END, ENTRY, START
from socialbandits.world.tables import note_newcomer, note_play


def start_round(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Take the modules' steps at the start of a round."""
    take_steps(state, ENTRY, state.tiling.everyone, t)
    take_steps(state, START, state.tiling.everyone, t)


def end_round(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Take the modules' steps at the end of a round."""
    take_steps(state, END, state.tiling.everyone, t)


def before_choice(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Take the modules' steps for a tile's agents, and then read who plays, and with what."""
    tiling, agents = state.tiling, state.tiling.agent[tile, : state.tiling.width[tile]]
    if state.ways.own_clocks:
        _let_in(state, tile, t)
    take_steps(state, CHOICE, agents, t)
    if state.minds.plays.shape[1] > state.ways.first_arms:
        arms, table, changed = state.minds.arms[tile], state.world.agents, False
        for lane in range(len(agents)):
            changed |= arms[lane] != table.arms[agents[lane]]
            arms[lane] = table.arms[agents[lane]]
        tiling.is_uniform[tile] &= not changed
    if state.ways.own_clocks:
        list_players(state, tile)


def _let_in(state: ThreadState, tile: int, t: int) -> None:
    """Give newcomers blank minds, and let all who are present play, unless a module says not."""
    tiling, table = state.tiling, state.world.agents
    for lane in range(tiling.width[tile]):
        agent = tiling.agent[tile, lane]
        table.playing[agent] = tiling.is_present[tile, lane] = table.present[agent]
        if table.born[agent] == t > 1:
            note_newcomer(table, agent, state.ways.first_arms)
            blank_mind(state.minds, tile, lane)
            for trait in range(table.traits.shape[1]):
                state.minds.traits[tile, trait, lane] = table.traits[agent, trait]
            tiling.opened[tile, lane] = tiling.first_opened[tile]
            state.most_played.highest[tile, lane] = 0


def list_players(state: ThreadState, tile: int) -> None:
    """List a tile's lanes that play, read their clocks, and mark those whose policy is asked.

    A policy that cannot write as it chooses is asked for resting agents too, and its answers
    are dropped. That keeps its loop in one piece, and so in vector instructions.
    """
    tiling, table, scratch = state.tiling, state.world.agents, state.scratch
    width, count, clock = np.uint64(tiling.width[tile]), np.uint64(0), state.minds.clock[tile]
    for lane in range(width):
        agent = tiling.agent[tile, lane]
        clock[lane], scratch.is_playing[lane] = table.clock[agent], table.playing[agent]
        scratch.players[count] = lane  # always stored, and kept only by counting it
        count += np.uint64(table.playing[agent])
    scratch.resting[0] = width - count
    is_pure, arms = tiling.is_pure[tile], state.minds.arms[tile]
    ready, unlike, beginners = np.uint64(0), np.uint64(0), np.uint64(0)
    for lane in range(width):
        has_opened = tiling.opened[tile, lane] >= arms[lane]
        is_spare = is_pure & has_opened & tiling.is_present[tile, lane]
        scratch.is_asked[lane] = scratch.is_playing[lane] | is_spare
        ready += np.uint64(scratch.is_asked[lane] & has_opened)
        unlike += np.uint64(arms[lane] != arms[0])
        beginners += np.uint64(not has_opened)
    tiling.is_uniform[tile] = ready == width and not unlike
    are_few = tiling.takes_beginners[tile] and not unlike and beginners < ready
    scratch.beginners[0] = np.int64(beginners) * are_few


def go_by_seen(state: ThreadState, _: Log | None, tile: int, t: int) -> None:
    """Set each lane's `degree` from what it has seen, like `Mind.go_by_seen`."""
    watched, degree = state.minds.watched[tile], state.minds.degree[tile]
    for lane in range(WIDTH):
        degree[lane] = 0.0
    for arm in range(len(watched)):
        for lane in range(WIDTH):
            degree[lane] += watched[arm, lane]
    for lane in range(WIDTH):
        clock = state.minds.clock[tile, lane] if state.ways.own_clocks else t
        degree[lane] = seen_degree(degree[lane], clock - 1)


def note_plays(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Enter a tile's plays of round t in the table of agents."""
    table, action = state.world.agents, state.recent.action[t % 2, tile]
    for lane in range(state.tiling.width[tile]):
        agent = state.tiling.agent[tile, lane]
        note_play(table, agent, action[lane])
        table.loss[agent] = state.ledger.loss[tile, lane]
