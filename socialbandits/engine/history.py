"""Writes down every play of a round, for the measures that ask for them."""

from socialbandits.engine.state import Log, ThreadState


def write_plays(state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Copy a tile's plays of round t into the log: arms, rewards, means, losses and ages."""
    step, action, table = t - log.first, state.recent.action[t % 2, tile], state.world.agents
    for lane in range(state.tiling.width[tile]):
        agent, row = state.tiling.agent[tile, lane], state.minds.row[tile, lane]
        log.actions[step, agent] = action[lane]
        log.rewards[step, agent] = state.scratch.reward[lane]
        log.losses[step, agent] = state.ledger.loss[tile, lane]
        log.expected[step, agent] = state.world.means.mean[row, action[lane]] * (action[lane] >= 0)
        born = table.born[agent] if state.ways.own_clocks else 1
        log.ages[step, agent] = (t - born + 1) * state.tiling.is_present[tile, lane]


def write_means(state: ThreadState, log: Log, _: int, t: int) -> None:
    """Copy the runs' means of round t into the log."""
    means = state.world.means
    for run in range(means.runs):
        for arm in range(means.mean.shape[1]):
            log.means[t - log.first, run, arm] = means.mean[run, arm]
