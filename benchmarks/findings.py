"""Measures what the docs say about policies and intervals, and writes it into them.

python benchmarks/findings.py [guard] [coverage] [quality] [scenarios] [paper]
"""

import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from guard_settings import TABLE, alpha, drawn, watching
from guard_tuning import FixedGuard, regrets
from manual import DOCS, publish

import socialbandits as sb
from socialbandits.analysis.intervals import mean_of
from socialbandits.analysis.tails import tail_warning
from socialbandits.report.tables import headline, labelled

HELD_OUT_SEED = 2


def save(name, header, rows, footer=""):
    lines = [f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows]]
    text = "\n".join(lines) + "\n" + f"\n{footer}\n" * bool(footer)
    publish(name, text)
    print(text, flush=True)


def guard():
    policies = {
        "guarded": sb.GuardedTargetUCB(),
        "Target-UCB": sb.TargetUCB(),
        "lone UCB": sb.UCB(),
    }
    policies |= {"lone Thompson": sb.Thompson(), "fixed guard": FixedGuard()}
    for name, settings, work in (("tuned", TABLE, 1.5e7), ("held-out", drawn(HELD_OUT_SEED), 4e6)):
        # Lone learners have no lock-in to catch, so fewer runs do.
        found = {
            k: regrets(settings, p, 99, work / (4 if "lone" in k else 1))
            for k, p in policies.items()
        }
        cells = np.array(list(found.values())).T.round(1).tolist()
        ratios = {k: found["guarded"] / values for k, values in list(found.items())[1:]}
        means = ", ".join(f"{np.exp(np.log(r).mean()):.2f}× {k}'s" for k, r in ratios.items())
        footer = (
            f"In geometric mean, the guarded policy's regret is {means}. At worst it is "
            f"{ratios['lone UCB'].max():.2f}× lone UCB's and {ratios['Target-UCB'].max():.2f}× "
            f"Target-UCB's; it is within 1.3× of Target-UCB in "
            f"{(ratios['Target-UCB'] <= 1.3).sum()} of {len(settings)} settings."
        )
        if name == "tuned":
            pair = sb.simulate(
                {"kind": "clique", "agents": 2},
                sb.Bernoulli([0.6, 0.4]),
                sb.GuardedTargetUCB(),
                rounds=5000,
                runs=10_000,
                seed=99,
            )
            footer += f" Of 10,000 runs of the pair, {pair.runs()['locked_in'].sum()} lock in."
        save(
            f"guard-{name}",
            ["Setting", *policies],
            [[s, *row] for s, row in zip(settings, cells, strict=True)],
            footer,
        )


def coverage():
    """Splits many runs into studies of 200, and takes the mean of all as the truth."""
    rows, two = [], sb.Bernoulli([0.6, 0.4])
    for name, kind, agents, bandit, rounds, cost in (
        ("loop of 20, 10 arms, 200 rounds", "loop", 20, sb.Bernoulli(arms=10), 200, 0),
        ("pair, 0.6/0.4, 5,000 rounds", "clique", 2, two, 5000, 1000),
        ("clique of 4, 0.6/0.4, 5,000 rounds", "clique", 4, two, 5000, 1000),
    ):
        runs = sb.simulate(
            {"kind": kind, "agents": agents}, bandit, sb.TargetUCB(), rounds=rounds, runs=60_000
        ).runs()
        regret, locked = (
            runs[column].to_numpy().reshape(-1, 200) for column in ("regret", "locked_in")
        )
        covers = np.array([low <= regret.mean() <= high for _, low, high in map(mean_of, regret)])
        warned = np.array(
            [bool(tail_warning(*study, cost)) for study in zip(regret, locked, strict=True)]
        )
        shares = (covers.mean(), warned.mean(), (~covers & ~warned).mean())
        rows.append([name, f"{locked.mean():.2%}", *(f"{share:.0%}" for share in shares)])
    save(
        "coverage",
        ["Target-UCB on", "Runs locked in", "Interval covers", "Warned", "Misses unwarned"],
        rows,
    )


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
        "topologies": {"regret.png": "topologies"},
        "influencers": {
            "figures/emergence.png": "emergence",
            "figures/animation.gif": "influencers",
        },
        "promoters": {"regret.png": "promoters", "figures/sweep.png": "promoters"},
        "viral": {"figures/adoption.png": "adoption"},
        "league": {"regret.png": "league"},
    }
    for name, wanted in figures.items():
        with tempfile.TemporaryDirectory() as folder:
            records = sb.run(name, folder)._records
            for source, copy in wanted.items():
                if (path := Path(folder, source)).exists():
                    shutil.copy(path, DOCS / "figures" / f"{copy}{path.suffix}")
        measures = {
            "influencers": ["regret", "ci", "gini", "merit", "leader_percentile", "luck"],
            "viral": ["viral", "time_to_half", "structural_virality"],
        }.get(name)
        if measures or name == "topologies":
            table = (
                labelled(records, records.tables["summary"], measures)
                if measures
                else headline(records)
            )
            save(name, list(table), table.to_numpy().tolist())


def paper():
    """Needs the recordings: set SOCIALBANDITS_HUMAN_DATA, or be online."""
    from socialbandits.api.paper import reproduce
    from socialbandits.report.tables import readable
    from socialbandits.running.runner import Options

    with tempfile.TemporaryDirectory() as folder:
        table = readable(reproduce(Path(folder), False, Options()).drop(columns="note"))
        for figure in Path(folder).glob("figure-*"):
            shutil.copy(figure / "regret.png", DOCS / "figures" / f"{figure.name}.png")
    save("paper", list(table), table.to_numpy().tolist())


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    for part in (guard, coverage, quality, scenarios, paper):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
