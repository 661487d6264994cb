"""What `influence` and `worlds` print, over many studies, beside a far larger one."""

import networkx as nx

import socialbandits as sb
from tests.calibration.tally import Tally, beside, intervals, misses, wrong_verdicts
from tests.helpers import TWO_ARMS, arcs, net

FRIENDS = nx.Graph(["AB", "AC", "AD", "BC", "DE", "EF", "DF"])


def influence(size):
    """In full, also on the karate club, with the command's defaults."""
    cases = {"two triangles": (FRIENDS, sb.Bernoulli([0.6, 0.5, 0.4]), 50 * size, 100, 10 * size)}
    if size > 1:
        cases["karate club"] = (nx.karate_club_graph(), sb.Bernoulli(arms=10), 1000, 200, 3 * size)
    for name, (graph, bandit, rounds, runs, studies) in cases.items():
        truth, *found = (
            sb.influence(graph, bandit, sb.TargetUCB(), rounds=rounds, runs=count, seed=seed)
            for seed, count in enumerate([40 * runs, *[runs] * studies])
        )
        tables = [each.summary() for each in found]
        rows = beside(tables, truth.summary())
        for column in ("effect", "rank"):  # these hold for all the agents at once
            wrong = sum(misses("", own, column).wrong > 0 for _, own in rows.groupby("study"))
            yield Tally(f"influence, {name}: {column}", wrong, studies)
        yield wrong_verdicts(f"influence, {name}", tables, truth.summary(), "effect")
        predictors = [each.predictors() for each in found]
        yield from intervals(f"influence, {name}", predictors, truth.predictors())


class Moderate(sb.Rule):
    def worth(self, their_quality):
        return -abs(their_quality - 0.5)


def worlds(size):
    traits = {"quality": sb.Draw("uniform"), "height": sb.Draw("normal")}
    shared = {"policy": "target-ucb", "network": net("random-out", 20), "traits": traits}
    rules = {"by agreement": "agreement", "by quality": {"kind": "trait", "name": "quality"}}
    conditions = [
        shared | {"name": k, "rewiring": {"rule": v, "every": 2}} for k, v in rules.items()
    ]
    scenario = {"rounds": 40, "bandit": TWO_ARMS, "condition": conditions}
    truth, *found = (
        sb.worlds(scenario, starts=starts, worlds=3, seed=seed)
        for seed, starts in enumerate([300 * size, *[30] * 6 * size])
    )
    for name in ("worlds", "explained", "differences"):
        tables = [each.table(name) for each in found]
        yield from intervals(f"worlds, {name}", tables, truth.table(name))
    yield wrong_verdicts("worlds, differences", tables, truth.table("differences"))


def best_in_the_middle(size):
    """The trait decides all that repeats, and by the last round that is nearly everything."""
    condition = {"name": "a", "policy": "ucb", "network": net("random-out", 30)}
    condition |= {"rewiring": sb.Rewiring(Moderate(), 1), "traits": {"quality": sb.Draw("uniform")}}
    scenario = {"rounds": 300, "bandit": TWO_ARMS, "condition": [condition]}
    truth, *found = (
        sb.worlds(scenario, starts=starts, worlds=2, seed=seed)
        .table("explained")
        .query("point == 0")
        for seed, starts in enumerate([100 * size, *[30] * 5 * size])
    )
    truth = truth[truth["factor"] == "the whole start"].assign(factor="quality")
    yield from intervals("worlds, a trait that is best in the middle", found, truth)


def good_target(size):
    """Its favourite arm is a best one, if only just, so every flag is a false alarm."""
    target = [sb.Group("target", sb.Stubborn(0), nodes=["b"])]
    parts, runs = (arcs("ab"), sb.Bernoulli([0.5, 0.5]), sb.UCB()), 30 * size
    result = sb.simulate(*parts, groups=target, rounds=500, runs=runs)
    flags = [
        result.history(run=run).target_quality()["flagged_round"][0] > 0 for run in range(runs)
    ]
    yield Tally("target quality: flags", sum(flags), runs)


CASES = [influence, worlds, best_in_the_middle, good_target]
