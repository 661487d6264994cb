"""What `run` prints, over many studies of 100 runs. One far larger study stands for the truth."""

import re

import numpy as np
import pandas as pd

import socialbandits as sb
from socialbandits.study.report.findings import findings_of
from tests.calibration.tally import Tally, beside, intervals, misses, wrong_verdicts
from tests.helpers import TWO_ARMS, contacts, net, random_contacts

RUNS = 100
SMALL_GROUPS = {f"clique of {n}": net("clique", n) for n in (8, 6, 4, 2)}
SMALL_GROUPS["chain of 3"] = net("chain", 3)
SCALES = {  # the arms, and a `c` that suits them
    "0.6/0.4": (TWO_ARMS, 2),
    "0.10/0.06": (sb.Bernoulli([0.10, 0.06]), 2),
    "0.15/0.08/0.05": (sb.Bernoulli([0.15, 0.08, 0.05]), 2),
    "10 uniform": (sb.Bernoulli(arms=10), 2),
    "600/400, sd 500": (sb.Gaussian([600, 400], sd=500), 2e6),
}


def repeated(scenario, studies):
    """The studies, and the truth, which has runs of its own."""
    results = [sb.run(scenario, runs=RUNS, seed=1 + seed, workers=1) for seed in range(studies)]
    return results, sb.run(scenario, runs=min(60_000, 6 * studies * RUNS))


def tables_of(results, truth, name):
    """Only some rounds of a curve are kept, since neighbouring ones say the same."""
    tables = [result.table(name) for result in (*results, truth)]
    if name == "curves":
        kept = np.unique(tables[0]["round"])[[2, 20, -100, -1]]
        tables = [table[table["round"].isin(kept)] for table in tables]
    return tables[:-1], tables[-1]


def everything(what, results, truth, names):
    for name in names:
        tables, true = tables_of(results, truth, name)
        yield from intervals(f"{what}, {name}", tables, true)
        if "verdict" in true:
            yield wrong_verdicts(f"{what}, {name}", tables, true)


def worst_agent(run):
    return run.regret.max()


def lock_in(size):
    """In full, on arms of five scales for 5,000 rounds."""
    scales, rounds = (SCALES, 5000) if size > 1 else (["0.6/0.4"], 1000)
    networks = (
        SMALL_GROUPS if size > 1 else {x: SMALL_GROUPS[x] for x in ("clique of 6", "clique of 4")}
    )
    for scale in scales:
        bandit, c = SCALES[scale]
        policy = sb.TargetUCB(c)
        conditions = [{"name": k, "network": v, "policy": policy} for k, v in networks.items()]
        scenario = {"rounds": rounds, "bandit": bandit, "condition": conditions}
        results, truth = repeated(scenario, 30 * size)
        for name, rows in beside(*tables_of(results, truth, "summary")).groupby("condition"):
            yield misses(f"{scale}, {name}: regret", rows, "ci")
        yield from everything(scale, results, truth, ["summary", "curves", "versus_baseline"])


def lone_learners(size):
    """Those that explore little have heavy tails of their own."""
    policies = {"ucb": sb.UCB(), "ucb, c = 0.25": sb.UCB(0.25), "thompson": sb.Thompson()}
    policies["epsilon-greedy"] = sb.EpsilonGreedy()
    conditions = [{"name": name, "policy": policy} for name, policy in policies.items()]
    scenario = {"rounds": 300 * size, "bandit": TWO_ARMS, "condition": conditions}
    results, truth = repeated(scenario, 20 * size)
    for name, rows in beside(*tables_of(results, truth, "summary")).groupby("condition"):
        yield misses(f"alone, {name}: regret", rows, "ci")
    yield from everything("alone", results, truth, ["summary", "curves"])


def on_best(run):
    return (run.losses[9::30] == 0).mean(axis=1)


def every_table(size):
    """One study with groups, rewiring, a new arm, and measures of the user's own."""
    bandit = sb.Bernoulli(arms=2, new_arm=sb.NewArm(0.65, 20, window=20, count=3))
    moving = {"name": "moving", "policy": "target-ucb", "network": net("random-out", 12, watch=2)}
    moving |= {"rewiring": "agreement", "group": [{"name": "alone", "count": 2, "policy": "ucb"}]}
    fixed = {"name": "fixed", "policy": "target-ucb", "network": net("barabasi-albert", 12, m=2)}
    scenario = {"rounds": 120, "bandit": bandit, "condition": [fixed, moving]}
    results, truth = repeated(scenario | {"measures": [worst_agent, on_best]}, 8 * size)
    names = [name for name in truth._contents.tables if name != "prediction"]
    with_intervals = [x for x in names if len(truth.table(x).filter(like="_low").columns)]
    yield from everything("mixed", results, truth, with_intervals)
    # A forecast is scored as learnt from so few runs, and so its truth is the studies' mean.
    tables = [result.table("prediction") for result in results]
    mean = pd.concat(tables).groupby(["condition", "point", "round"], as_index=False).mean()
    yield from intervals("mixed, prediction", tables, mean)


def own_measure_under_lock_in(size):
    clique = {"name": "clique", "policy": "target-ucb", "network": net("clique", 4)}
    scenario = {"bandit": TWO_ARMS, "condition": [clique], "measures": [worst_agent]}
    results, truth = repeated(scenario | {"rounds": 500}, 10 * size)
    rows = beside(*tables_of(results, truth, "summary"))
    yield misses("clique of 4: a measure of your own", rows, "worst_agent")


def lives(size):
    """Bands of ages that have few plays, and a small group that can lock in."""
    loop = {"name": "loop", "policy": "target-ucb", "network": net("loop", 12)}
    small = loop | {"name": "clique of 4", "network": net("clique", 4), "turnover": 0.001}
    loop |= {"turnover": 0.01, "activity": 0.6}
    scenario = {"rounds": 300, "bandit": TWO_ARMS, "condition": [loop, small]}
    results, truth = repeated(scenario, 10 * size)
    yield from everything("lives", results, truth, ["summary", "ages", "versus_baseline"])


def camps_and_contacts(size):
    """A minority, a latecomer who seldom leads, and sparse contacts among a few."""
    met = {
        "name": "contacts",
        "policy": "target-ucb",
        "network": contacts(random_contacts(12, 100, 150)),
    }
    crowd = met | {
        "name": "camps",
        "network": net("random-out", 12, watch=2),
        "rewiring": "agreement",
    }
    crowd["group"] = [{"name": "late", "count": 1, "arrives": 40}]
    crowd["bandit"] = {"arms": 3, "tastes": {"sd": 0.3, "camps": [3, 1]}}
    results, truth = repeated(
        {"rounds": 100, "bandit": TWO_ARMS, "condition": [met, crowd]}, 6 * size
    )
    names = ["summary", "homophily", "camps", "leads", "versus_null"]
    yield from everything("camps and contacts", results, truth, names)


def equal_conditions(size):
    """Twenty-one points that differ only in their seeds. Any claim on the page is wrong."""
    claims, studies = 0, 8 * size
    for study in range(studies):
        condition = {"name": "ucb", "policy": "ucb"}
        sweep = {"seed": list(range(21 * study, 21 * study + 21))}
        scenario = {"rounds": 30, "bandit": TWO_ARMS, "condition": [condition], "sweep": sweep}
        (finding,) = findings_of(sb.run(scenario, runs=30, workers=1)._contents)
        claims += bool(
            re.search("lower|higher|from", " ".join([*finding.items, *finding.paragraphs]))
        )
    yield Tally("21 equal conditions: any claim in the answer", claims, studies)


CASES = [lock_in, lone_learners, every_table, own_measure_under_lock_in, lives]
CASES += [camps_and_contacts, equal_conditions]
