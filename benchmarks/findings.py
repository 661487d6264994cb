"""Measures what the docs say about policies and scenarios, and writes it into them.

python benchmarks/findings.py [guard] [lock_in] [quality] [scenarios] [lives] [talent] [paper]
"""

import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from guard_settings import TABLE, alpha, drawn, watching
from guard_tuning import regrets
from manual import DOCS, publish, table

import socialbandits as sb
from socialbandits.analyses.worlds.figures import shares_figure
from socialbandits.results.report.formatting import readable
from socialbandits.study.figures.influencers import before_and_after_figure
from socialbandits.study.report.tables import headline, labelled

HELD_OUT_SEED = 2
_SHAPES = ("chain", "loop", "clique", "erdos-renyi", "barabasi-albert", "pooled clique")
FIGURE_3 = ["alone", *(f"{shape} of 20" for shape in _SHAPES)]  # in the order of `topologies`


def save(name, header, rows, footer=""):
    text = f"{table(header, rows)}\n{footer}"
    publish(name, text)
    print(text, flush=True)


def keep(figure, name):
    figure.savefig(DOCS / "figures" / f"{name}.png", dpi=110)


def guard():
    guarded, settings = sb.GuardedTargetUCB(), drawn(HELD_OUT_SEED)
    rivals = {"Target-UCB": sb.TargetUCB(), "lone UCB": sb.UCB(), "lone Thompson": sb.Thompson()}
    ours, rows = regrets(settings, guarded, 99, 4e6), []
    for name, rival in rivals.items():
        # Lone learners have no lock-in to catch, so fewer runs do.
        ratios = ours / regrets(settings, rival, 99, 1e6 if "lone" in name else 4e6)
        worst = [f"{ratios.max():.2f}", list(settings)[ratios.argmax()]]
        within = f"{(ratios <= 1.3).sum()} of {len(settings)}"
        rows.append([name, f"{np.exp(np.log(ratios).mean()):.2f}", within, *worst])
    save(
        "guard-held-out",
        ["Its regret over that of", "Geometric mean", "At most 1.3", "Worst", "Where"],
        rows,
    )
    bad_target = dict([next(iter(TABLE.items()))])
    beside = {name: regrets(bad_target, p, 99, 1.5e7)[0] for name, p in rivals.items()}
    loss = regrets(bad_target, guarded, 99, 1.5e7)[0]
    pair = {"kind": "clique", "agents": 2}
    runs = sb.simulate(pair, sb.Bernoulli([0.6, 0.4]), guarded, rounds=5000, runs=10_000, seed=99)
    publish(
        "guard-safety",
        f"- Beside a target that plays the better of 0.9 and 0.8 once in a thousand rounds, "
        f"it loses {loss:.0f} in 15,000 rounds. Lone UCB loses {beside['lone UCB']:.0f}, "
        f"lone Thompson {beside['lone Thompson']:.0f}, and Target-UCB "
        "[far more](paper.md#the-comparison).\n"
        f"- In a pair on arms of 0.6 and 0.4, {runs.runs()['locked_in'].sum()} of 10,000 runs of "
        "5,000 rounds lock in.",
    )


def lock_in():
    sizes, rows = (4, 6, 8, 10, 12, 20), []
    cliques = {size: {"kind": "clique", "agents": size} for size in sizes}
    for name, bandit in (
        ("0.6, 0.4", sb.Bernoulli([0.6, 0.4])),
        ("10 uniform", sb.Bernoulli(arms=10)),
        ("0.15, 0.08, 0.05", sb.Bernoulli([0.15, 0.08, 0.05])),
    ):
        runs = sb.simulate(cliques, bandit, sb.TargetUCB(), rounds=500, runs=20_000).runs()
        rows.append([name, *runs.groupby("point")["locked_in"].sum()])
    save("lock-in", ["Arms", *(f"{size} agents" for size in sizes)], rows)


def quality(runs=200):
    rows = []
    for means in ([0.9, 0.8], [0.7, 0.3]):
        for policy in ("target-ucb", "guarded-target-ucb"):
            flags = []
            for value in (0.1, 0.9):
                condition = {"name": "a", "policy": policy} | watching(means, alpha(value), 3000)
                result = sb.run({"condition": [condition]}, runs=runs)
                flags.append(
                    np.array(
                        [
                            result.history(run=run).target_quality()["flagged_round"][0]
                            for run in range(runs)
                        ]
                    )
                )
            caught, false = (np.isfinite(rounds) for rounds in flags)
            delay = f"{np.median(flags[0][caught]):.0f}" if caught.any() else "none"
            rows.append(
                [
                    f"{means[0]}/{means[1]}",
                    policy,
                    f"{caught.mean():.0%}",
                    delay,
                    f"{false.mean():.1%}",
                ]
            )
    save("quality", ["Arms", "Learner", "Bad target flagged", "Median round", "False alarms"], rows)


def scenarios():
    figures = {
        "influencers": {
            "figures/emergence.png": "emergence",
            "figures/animation.gif": "influencers",
        },
        "recommenders": {"figures/ranks.png": "ranks"},
        "promoters": {"regret.png": "promoters", "figures/sweep.png": "promoters"},
        "viral": {"figures/adoption.png": "adoption"},
        "league": {"regret.png": "league"},
    }
    for name, wanted in figures.items():
        with tempfile.TemporaryDirectory() as folder:
            records = sb.run(name, folder)._contents
            for source, copy in wanted.items():
                if (path := Path(folder, source)).exists():
                    shutil.copy(path, DOCS / "figures" / f"{copy}{path.suffix}")
        if name == "recommenders":
            keep(before_and_after_figure(records, [1, 3, 6]), "before-and-after")
        measures = {
            "influencers": ["regret", "ci", "gini", "merit", "leader_percentile", "luck"],
            "recommenders": ["regret", "ci", "gini", "merit", "mean_watched"],
            "viral": ["viral", "time_to_half", "structural_virality"],
        }.get(name)
        if measures:
            shown = labelled(records, records.tables["summary"].round({"merit": 3}), measures)
            if name == "recommenders":  # the table of influencers has these two
                shown = shown[~shown["condition"].isin(["agreement, anyone", "random, anyone"])]
            save(name, list(shown), shown.to_numpy().tolist())


def lives():
    with tempfile.TemporaryDirectory() as folder:
        result = sb.run("real-lives", folder, runs=2000)
    summary, rows = result.summary(), []
    keys = ["bandit.tastes.sd", "turnover", "activity"]
    summary[keys] = summary[keys].fillna(dict(zip(keys, (0, 0, 1), strict=True)))
    for values, points in summary.groupby(keys, sort=False):
        lone, *social = points["regret"]
        cells = [f"{each:.1f} ({1 - each / lone:.0%} less)" for each in social]
        rows.append([*(f"{value:g}" for value in values), f"{lone:.0f}", *cells])
    header = ["`sd` of tastes", "Turnover", "Activity", "Lone UCB", "Target-UCB", "Guarded"]
    error = ((summary["ci_high"] - summary["ci_low"]) / 2 / summary["regret"]).max()
    save("lives", header, rows, f"The widest 95% interval is ±{error:.1%}.")
    loop = {"kind": "loop", "agents": 20}
    turning = sb.simulate(loop, sb.Bernoulli(arms=10), sb.TargetUCB(), turnover=0.002, runs=2000)
    keep(turning.figures()["ages"], "ages")


def talent():
    """The scenario's conditions come in pairs, without a recommender and with one."""
    pairs = {"All equal": (0, 1), "`c` from 2 to 4": (2, 4), "`c` from 2 to 16": (3, 5)}
    gifted = {f"One has `c` = {c}": (6 + at, 9 + at) for at, c in enumerate((1, 0.5, 0.25))}
    found = sb.worlds("talent-or-luck", starts=400)
    whole, explained = found.summary(), found.table("explained")
    change = found.table("differences").query("role == 'baseline' and measure == 'same_leader'")
    by_talent = explained[explained["kind"].isin(["trait", "group"])]

    def cell(rows, point, name, is_share=True):
        row = rows[rows["point"] == point].filter(like=name).round(3) + 0.0
        return readable(row, [name] * is_share).iloc[0, 0] if len(row) else ""

    header = ["Talent", "Same leader", "Change with a recommender", "Variance that talent explains"]
    rows = [
        [
            name,
            cell(whole, plain, "same_leader"),
            cell(change, recommended, "difference"),
            *(cell(by_talent, point, "explained") for point in (plain, recommended)),
        ]
        for name, (plain, recommended) in (pairs | gifted).items()
    ]
    save("talent", [*header, "The same, with a recommender"], rows)
    print(explained.query("kind == 'position' and point < 12").filter(like="explained"))
    keep(shares_figure(found._contents, [2, 3, 5], "c"), "shares")

    groups = sb.run("talent-or-luck", runs=2000).summary()
    own, rest = (groups[groups["group"] == name].set_index("point") for name in ("gifted", "rest"))
    saved = 1 - own["regret"] / rest["regret"]
    rows = [
        [name, f"{saved[points[0]]:.0%}"]
        + [cell(own.reset_index(), point, "mean_followers", False) for point in points]
        for name, points in gifted.items()
    ]
    save("gifted", ["Talent", "Less regret than the rest", "Followers", "With a recommender"], rows)


def paper():
    """Needs the recordings: set SOCIALBANDITS_HUMAN_DATA, or be online."""
    from socialbandits.analyses.paper.reproduce import reproduce
    from socialbandits.running.options import Options

    with tempfile.TemporaryDirectory() as folder:
        shown = readable(reproduce(Path(folder), False, Options()).drop(columns="note"))
        for figure in Path(folder).glob("figure-*"):
            shutil.copy(figure / "regret.png", DOCS / "figures" / f"{figure.name}.png")
    verdicts, is_third = shown.pop("verdict"), shown["figure"] == "3"
    agreeing, judged = (verdicts == "agrees").sum(), (verdicts != "no verdict").sum()
    footer = f"With Figure 3's, {agreeing} of {judged} values agree."
    save("paper", list(shown), shown[~is_third].to_numpy().tolist(), footer)
    topologies(shown[is_third])


def topologies(figure_3):
    """The scenario plays the runs of Figure 3, so one table serves both."""
    with tempfile.TemporaryDirectory() as folder:
        result = sb.run("topologies", folder)
        shutil.copy(Path(folder, "regret.png"), DOCS / "figures/topologies.png")
    shown, published = headline(result._contents), figure_3.set_index("condition").loc[FIGURE_3]
    for column in ("published", "allowed"):
        shown[column] = published[column].to_numpy()
    header = ["condition", "regret", "published", "allowed", "median"]
    header += ["ratio to baseline", "consensus"]
    footer = f"Of all these runs, {result.runs()['locked_in'].sum()} lock in."
    save("topologies", header, shown[header].to_numpy().tolist(), footer)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    for part in (guard, lock_in, quality, scenarios, lives, talent, paper):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
