"""Measures what the manual says of echo chambers, latecomers, seen counts and contacts.

python benchmarks/living_networks.py [echo] [late] [cohorts] [seen] [seen_worlds] [hospital]
"""

import sys
import tomllib
import warnings
from pathlib import Path

from findings import keep, save

import socialbandits as sb
from socialbandits.results.report.formatting import estimate_in, with_interval
from socialbandits.scenario.bundled import bundled
from socialbandits.study.figures.camps import camps_figure

HOSPITAL = Path(__file__).parents[2] / "shared/data/contacts/hospital.dat"
SEEN = {"observation": {"history": "seen"}}
ARRIVALS = [1, 101, 301, 501]


def scenario(name):
    return tomllib.loads(bundled()[name].read_text("utf-8"))


def cell(row, name, is_share=False):
    row = row.rename({"ci_low": "regret_low", "ci_high": "regret_high"})
    return with_interval(estimate_in(row, name), is_share)


def by_condition(table):
    return table.set_index("condition")


def echo():
    study = scenario("echo-chambers")
    camps, recommender, minority, own = study["condition"]
    steep = recommender["rewiring"] | {"exponent": 2}
    study["condition"] = [
        camps,
        recommender,
        recommender | {"name": "steep recommender", "rewiring": steep},
        camps | SEEN | {"name": "two camps, seen"},
        minority,
        minority | {"name": "a minority, recommender", "rewiring": recommender["rewiring"]},
        own,
        camps
        | {
            "name": "camps with the same tastes",
            "bandit": {"arms": 10, "tastes": {"sd": 0, "camps": 2}},
        },
    ]
    result = sb.run(study, runs=2000)
    summary, nulls = by_condition(result.summary()), result.table("versus_null")
    rows = []
    for name, null in by_condition(nulls.query("measure == 'homophily'"))["null_model"].items():
        own, null = summary.loc[name], summary.loc[null]
        shares = (
            cell(own, "homophily"),
            f"{null['homophily']:.3f}",
            f"{own['homophily_by_chance']:.3f}",
        )
        rows.append([name, *shares, cell(own, "regret"), f"{null['regret']:.1f}"])
    header = ["Condition", "Homophily", "Null model", "By chance", "Regret", "Null model"]
    changes = by_condition(result.table("versus_baseline").query("measure == 'homophily'"))
    plain, steep = (
        cell(changes.loc[x], "difference") for x in ("recommender", "steep recommender")
    )
    footer = (
        f"Paired by run, the recommender moves homophily by {plain}, and the steep one by {steep}."
    )
    save("echo", header, rows, footer)

    table = result.table("camps").set_index(["condition", "camp"])
    rows = [
        [
            f"{name}: {row['agents']:.0f}",
            cell(row, "regret"),
            f"{row['homophily']:.2f}",
            *(cell(row, column, True) for column in ("own_leader", "leads")),
        ]
        for name in ("a minority, null model", "a minority", "a minority, recommender")
        for _, row in table.loc[name].iterrows()
    ]
    header = ["Condition and agents", "Regret", "Homophily", "Led by its own", "Leads overall"]
    save("minority", header, rows)
    keep(camps_figure(result._contents, [0, 4, 8]), "camps")


def late():
    study = scenario("latecomer")
    gifted, _, recommender, turnover = study["condition"]

    def with_c(c):
        group = gifted["group"][0] | {"policy": {"kind": "target-ucb", "c": c}}
        return gifted | {"name": f"`c` = {c}", "group": [group]}

    study["condition"] = [
        *map(with_c, (0.25, 0.5, 1, 2)),
        recommender | {"name": "`c` = 0.25, recommender"},
        turnover | {"name": "`c` = 0.25, turnover 0.002"},
        gifted | {"name": "`c` = 0.25, 2,000 rounds", "rounds": 2000},
    ]
    result = sb.run(study, runs=1000)
    summary = result.summary()
    own = summary.query("group == 'newcomer'").groupby("condition")
    names = [each["name"] for each in study["condition"]]
    rows = [
        [
            name,
            *(f"{x.leads:.0%} ({x.mean_followers:.1f})" for x in own.get_group(name).itertuples()),
        ]
        for name in names
    ]
    widest = (summary["leads_high"] - summary["leads_low"]).max() / 2
    whole = by_condition(
        summary[(summary["group"] == "all") & (summary["group.newcomer.arrives"] == 501)]
    )
    tenures = [f"{whole['leader_tenure'][names[n]]:.0f}" for n in (0, 4, 5)]
    footer = (
        f"The widest 95% interval of a share is ±{100 * widest:.1f} points. With an arrival in "
        "round 501, one agent stays the most followed for {} rounds on average; with the "
        "recommender for {}, and with turnover for {}.".format(*tenures)
    )
    save("latecomers", ["The newcomer", *(f"Round {t}" for t in ARRIVALS)], rows, footer)
    keep(sb.run("latecomer").figures()["leads"], "leads")


def cohorts():
    policy = {"kind": "target-ucb", "c": {"draw": "uniform", "low": 0.25, "high": 4}}
    (condition, *_) = scenario("latecomer")["condition"]
    half = [{"name": "late", "share": 0.5, "arrives": 1}]
    study = {
        "bandit": {"arms": 10},
        "sweep": {"group.late.arrives": ARRIVALS},
        "condition": [condition | {"policy": policy, "group": half}],
    }
    found = sb.worlds(study, starts=200).table("explained").query("point < 4")
    rows = [
        [
            f"Round {t}",
            *(
                cell(own.loc[x], "explained", True) if x in own.index else ""
                for x in ("c", "arrival", "the whole start")
            ),
        ]
        for t, own in found.set_index("factor").groupby("group.late.arrives")
    ]
    save("cohorts", ["Half arrive in", "Talent", "Arrival", "The whole start"], rows)


def seen():
    both = [*scenario("influencers")["condition"], *scenario("recommenders")["condition"]]
    conditions = {each["name"]: each for each in both if "quality" not in each["name"]}
    whole, saw = (
        by_condition(
            sb.run(
                {"bandit": {"arms": 10}, "condition": [x | way for x in conditions.values()]},
                runs=1000,
            ).summary()
        )
        for way in ({}, SEEN)
    )
    rows = [
        [
            name,
            *(f"{each['regret'][name]:.1f}" for each in (whole, saw)),
            *(f"{each[x][name]:z.2f}" for x in ("gini", "merit", "luck") for each in (whole, saw)),
        ]
        for name in conditions
    ]
    header = [
        f"{x}, {way}" for x in ("Regret", "Gini", "Merit", "Luck") for way in ("whole", "seen")
    ]
    widest = max(((x["ci_high"] - x["ci_low"]) / 2).max() for x in (whole, saw))
    rows = [[text.replace("nan", "") for text in row] for row in rows]
    save(
        "seen",
        ["Condition", *header],
        rows,
        f"The widest 95% interval of a regret is ±{widest:.2f}.",
    )
    print(saw[["regret", "ci_low", "ci_high", "leader_percentile"]])


def seen_worlds():
    study = scenario("talent-or-luck")
    study["condition"] = [each | SEEN for each in study["condition"]]
    found = sb.worlds(study, starts=400)
    whole = found.summary().set_index("point")
    change = found.table("differences").query("role == 'baseline' and measure == 'same_leader'")
    change = change.set_index("point")
    pairs = {"All equal": (0, 1), "`c` from 2 to 4": (2, 4), "`c` from 2 to 16": (3, 5)}
    pairs |= {f"One has `c` = {c}": (6 + at, 9 + at) for at, c in enumerate((1, 0.5, 0.25))}
    rows = [
        [
            name,
            cell(whole.loc[plain].filter(like="same").round(3), "same_leader", True),
            cell(change.loc[other].filter(like="diff").astype(float).round(3), "difference", True),
        ]
        for name, (plain, other) in pairs.items()
    ]
    save("seen-talent", ["Talent", "Same leader", "Change with a recommender"], rows)
    print(
        found.table("explained").query("kind == 'position' and point < 12").filter(like="explained")
    )


def hospital():
    """Needs the hospital ward's contacts, by SocioPatterns."""
    flat = {"kind": "file", "path": str(HOSPITAL), "source": 2, "target": 3, "merge_times": True}
    networks = {
        "5 minutes": sb.Contacts(HOSPITAL, step=300),
        "1 hour, repeated": sb.Contacts(HOSPITAL, step=3600, repeat=True),
        "All contacts as one fixed graph": flat,
    }
    found = by_condition(
        sb.simulate(networks, sb.Bernoulli(arms=10), sb.TargetUCB(), runs=2000).summary()
    )
    rows = [
        [
            name,
            f"{len(network.counts()):,}",
            *(cell(found.loc[x], "regret") for x in (name, f"{name}, null model")),
        ]
        for name, network in list(networks.items())[:2]
    ]
    rows.append([name := list(networks)[2], "", cell(found.loc[name], "regret"), ""])
    save("hospital", ["A round is", "Windows", "Regret", "With the windows shuffled"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    for part in (echo, late, cohorts, seen, seen_worlds, hospital):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
