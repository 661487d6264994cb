"""Runs the three classic scenarios, and writes the measurements of docs/findings/classics.md.

python benchmarks/classics.py [sight] [zollman] [toyokawa]
"""

import sys
import warnings

import pandas as pd
from manual import DOCS, publish, table

import socialbandits as sb
from socialbandits.results.report import style

KEYS = ["observation.chance", "observation.error", "observation.delay"]
PERFECT = (1, 0, 0)
SIGHT = {
    PERFECT: 17.5,
    (0.25, 0, 0): 22.8,
    (1, 0, 20): 20.1,
    (1, 0.02, 0): 43.2,
    (1, 0.1, 0): 74.2,
    (0.5, 0.05, 5): 56.9,
}
ZOLLMAN = {"clique": 0.898, "wheel": 0.957, "loop": 0.971}
AUTHORS_CURVES = DOCS.parent.parent / "shared/data/toyokawa2019/simulated.csv"


def show(name, text):
    publish(name, text)
    print(text, flush=True)


def sight():
    summary = sb.run("imperfect-sight").summary()
    lone, groups = summary["regret"][0], summary[1:].fillna(dict(zip(KEYS, PERFECT, strict=True)))
    regret = groups.pivot_table("regret", KEYS, "condition", sort=False)
    kept = (lone - regret) / (lone - regret.loc[PERFECT])
    rows = [[*point, *(f"{x:.0%}" for x in kept.loc[point])] for point in SIGHT if point != PERFECT]
    header, runs = ["Chance", "Error", "Delay"], summary["runs"][0]
    guarded = "{:.1f}, {:.1f} and {:.1f}".format(*regret.loc[PERFECT].filter(like="guarded"))
    footer = (
        f"Each cell has {runs} runs. "
        f"With perfect sight, the guarded policy's regrets are {guarded}."
    )
    show("sight-lead", f"{table([*header, *regret], rows)}\n{footer}")
    loop, rows = {"kind": "loop", "agents": 20}, []
    for point, theirs in SIGHT.items():
        how = {"runs": 3000, "observation": sb.Observation(*point)}
        row = sb.simulate(loop, sb.Bernoulli(arms=10), sb.TargetUCB(), **how).summary().iloc[0]
        ours = f"{row['regret']:.1f} [{row['ci_low']:.1f}, {row['ci_high']:.1f}]"
        if point == PERFECT:
            ours = "See [Topologies](topologies.md)"
        rows.append([*point, ours, theirs, f"{row['regret'] / theirs - 1:+.1%}"])
    show("sight-reference", table([*header, "Our regret", "Reference", "Difference"], rows))


def zollman():
    rows = [
        [
            row.condition,
            f"{row.consensus:.3f} [{row.consensus_low:.3f}, {row.consensus_high:.3f}]",
            ZOLLMAN[row.condition],
            f"{row.consensus_round:.0f}",
        ]
        for row in sb.run("zollman").summary().itertuples()
    ]
    header = ["Network", "All end on the better arm", "Reference", "Mean round of consensus"]
    show("zollman", table(header, rows))


def toyokawa():
    result, theirs = sb.run("toyokawa"), pd.read_csv(AUTHORS_CURVES)
    curves = result.curves().set_index(["condition", "network.agents"]).sort_index()
    figure, axes = style.panels(4, 2, size=(4.0, 3.0), sharey=True)
    gaps = []
    for ax, ((theta, copying), panel) in zip(
        axes, theirs.groupby(["theta", "lambda"]), strict=True
    ):
        for look, (agents, rows) in enumerate(panel.groupby("agents")):
            ours = curves.loc[f"theta {theta:g}, lambda {copying:g}", agents]
            gaps.append(abs(ours["best_arm_share"].to_numpy() - rows["best_arm_share"]).max())
            style.draw_estimate(ax, f"{agents} agents", look, ours, "best_arm_share")
            dots = rows[4::5]
            ax.scatter(dots["round"], dots["best_arm_share"], 9, style.COLOURS[look])
        style.finish(ax, "Round", "Share on the best arm", f"θ = {theta:g}, λ = {copying:g}")
    figure.suptitle("Lines: ours, with 95% intervals. Dots: Toyokawa, Whalen and Laland", size=11)
    style.legend(figure, axes[0])
    style.save(figure, DOCS / "figures/toyokawa.png", ".png")
    runs = result.summary()["runs"][0]
    show(
        "toyokawa",
        f"Over all twelve curves and 90 rounds, at {runs:,} runs, our share is never more than "
        f"{max(gaps):.3f} from theirs.",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    for part in (sight, zollman, toyokawa):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
