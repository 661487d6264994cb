"""What each option adds to the cost of a plain study, for docs/findings/speed.md."""

from timing import ARMS, LOOP, in_turns, on_one_core, ours  # isort: skip

import tracemalloc
import warnings
from functools import partial

import networkx as nx
import numpy as np
from manual import publish, table

import socialbandits as sb

TURNS, RUNS = 9, 1000


def earned(run):
    return run.rewards.mean()


WEIGHTED = nx.cycle_graph(20)
nx.set_edge_attributes(WEIGHTED, {edge: 0.1 + 0.3 * edge[0] for edge in WEIGHTED.edges}, "weight")
WITH_MEMORY = {
    "A drawn `c`, and a trait": {
        "policy": sb.TargetUCB(sb.Draw("uniform", low=1.6, high=2.4)),
        "traits": {"quality": sb.Draw("normal")},
    },
    "`drift = 0.01`": {"bandit": sb.Bernoulli(arms=10, drift=0.01)},
    "`redraw = 0.002`": {"bandit": sb.Bernoulli(arms=10, redraw=0.002)},
    "Sight with chance 0.5, error 0.05 and delay 5": {"observation": sb.Observation(0.5, 0.05, 5)},
    "Tastes with `sd = 0.1`": {"bandit": sb.Bernoulli(arms=10, tastes=sb.Tastes(0.1))},
    "`activity = 0.5`": {"activity": 0.5},
    "`turnover = 0.01`": {"turnover": 0.01},
    "Gaussian arms": {"bandit": sb.Gaussian(arms=10, sd=0.4)},
}
TIME_ALONE = {
    "Beta arms": {"bandit": sb.Beta(arms=10)},
    "Binomial arms of 1,000 trials": {"bandit": sb.Binomial(arms=10, trials=1000)},
    "A change of means in round 500": {
        "bandit": sb.Bernoulli(arms=10, changes=[sb.Change(500, arm=0, mean=0.9)])
    },
    "A new arm in round 500": {
        "bandit": sb.Bernoulli(arms=10, new_arm=sb.NewArm(0.9, 500, count=1))
    },
    "Edge weights": {"network": WEIGHTED, "weight": "weight"},
    "A measure of your own": {"measures": earned},
}


def time_over_plain(job):
    """The median over turns. The first turn compiles."""
    own, plain = in_turns(job, ours(LOOP, RUNS), repeats=TURNS + 1)[1:].T
    return f"{np.median(own / plain):.2f}×"


def peak(options, rounds):
    tracemalloc.start()
    ours({"kind": "loop", "agents": 3}, 76, rounds, **options)()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def measured():
    for name, options in (WITH_MEMORY | TIME_ALONE).items():
        cost, growth = time_over_plain(ours(**{"network": LOOP, "runs": RUNS} | options)), ""
        if name in WITH_MEMORY:
            growth = f"{peak(options, 400_000) / peak(options, 40_000):.2f}×"
        yield name, cost, growth
    study = {"bandit": ARMS, "condition": [{"name": "a", "policy": "target-ucb", "network": LOOP}]}
    worlds = partial(sb.worlds, study, starts=RUNS // 20, worlds=20, workers=1)
    yield "The runs as `worlds`, 20 from each start", time_over_plain(worlds), ""


def main():
    with on_one_core():
        rows = list(measured())
    print(*rows, sep="\n")
    publish("features", table(["With", "Time", "Memory at ten times the rounds"], rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    main()
