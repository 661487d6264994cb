"""A decision's time for each policy, beside batched NumPy, for docs/findings/speed.md."""

from timing import DECISIONS, LOOP, fastest, on_one_core, ours, shown  # isort: skip

import warnings
from functools import partial

import networkx as nx
import numpy as np
from manual import publish, table
from numpy_baselines import BY_KIND, batched

import socialbandits as sb

BATCHES = (20, 60, 180)  # NumPy gets whichever number of runs at once suits it best
TURNS = 5


class OwnThompson(sb.Policy):
    """As a user would write it."""

    opening = False

    @sb.drafted
    def score(self, wins, plays, key):
        return sb.beta(key, 1 + wins, 1 + plays - wins)


def studies():
    for kind, owner in sb.Policy.kinds().items():
        if kind != "zollman" and not owner.scripted:
            yield f"`{kind}`", owner(), {}
    for arms in (30, 100):
        yield f"`q-learner`, on {arms:,} arms", sb.QLearner(), {"bandit": sb.Bernoulli(arms=arms)}
    yield "`soft-target-ucb`", sb.Policy.of_kind("soft-target-ucb")(), {}
    for script in (sb.AlphaOptimal(0.6), sb.Stubborn(0), sb.Replay(actions=[0, 1] * 500)):
        yield f"`{script.kind}`", script, {}
    yield "`zollman`, on two arms", sb.Zollman(trials=1), {"bandit": sb.Bernoulli([0.5, 0.501])}
    yield "Your own Thompson sampling, with `@sb.drafted`", OwnThompson(), {}


def loops(runs):
    return np.array([nx.to_numpy_array(nx.cycle_graph(LOOP["agents"]))] * runs)


def check_same_policy(policy, runs=200):
    """A baseline counts only if its regret is ours, to within four standard errors."""
    means = np.linspace(0.05, 0.95, 10)
    theirs = batched(BY_KIND[policy.kind], loops(runs), np.tile(means, (runs, 1)), 300)
    own = ours(LOOP, runs, 300, bandit=sb.Bernoulli(means), policy=policy)().runs()["regret"]
    error = np.sqrt((theirs.var() + own.var()) / runs)
    assert abs(theirs.mean() - own.mean()) < 4 * error, (policy.kind, theirs.mean(), own.mean())


def row_for(name, policy, options):
    trial = fastest(ours(LOOP, 76, policy=policy, **options), repeats=2)[0]
    runs = [76 * max(2, round(1 / trial))]  # about a second's work
    jobs = [ours(LOOP, runs[0], policy=policy, **options)]
    if baseline := BY_KIND.get(policy.kind):
        check_same_policy(policy)
        means = np.random.default_rng(0).random((max(BATCHES), 10))
        jobs += [partial(batched, baseline, loops(n), means[:n], 1000) for n in BATCHES]
        runs += BATCHES
    own, *theirs = fastest(*jobs, repeats=TURNS) / runs / DECISIONS * 1e9
    beside = [shown(min(theirs)), f"{min(theirs) / own:.1f}×"] if theirs else ["", ""]
    print(name, shown(own), *beside, flush=True)
    return [name, shown(own), *beside]


def main():
    with on_one_core():
        rows = [row_for(*study) for study in studies()]
    rows.sort(key=lambda row: not row[2])
    publish("policies", table(["Policy", "A decision, ns", "In batched NumPy", "Ratio"], rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    main()
