from math import nan

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.analyses.influence.effects import Effects
from socialbandits.results.report.formatting import number, with_interval
from socialbandits.results.report.sentences import compared
from socialbandits.results.report.table_layout import Table
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.wording import key_name
from socialbandits.stats.differences import Difference
from socialbandits.stats.intervals import Estimate
from socialbandits.study.report.findings import findings_of
from socialbandits.study.report.setup import setup_section
from tests.helpers import arcs, net
from tests.report.pages import ESTIMATE, answer_of, is_among, soup_of

LOOP = {"name": "loop", "policy": "target-ucb", "network": net("loop", 5)}


def stubborn(name, arm, **more):
    return {"name": name, "policy": {"kind": "stubborn", "arm": arm}, **more}


def scenario(*conditions, **top):
    plain = {"rounds": 100, "runs": 8, "bandit": {"means": [0.75, 0.5, 0.25]}}
    return plain | top | {"condition": list(conditions)}


def said(table):
    findings = findings_of(sb.run(table)._contents)
    return [
        text for each in findings for text in (*each.terms, *each.items, *each.paragraphs) if text
    ]


def test_many_comparisons_are_counted_and_the_doubtful_one_is_named():
    differences = {f"c{n}": Difference(Estimate(-0.2, -0.3, -0.1), "lower", 9, 9) for n in range(4)}
    differences["odd"] = Difference(Estimate(0.05, -0.01, 0.11), "inconclusive", 9, 9)
    assert compared("x", differences, share=True) == (
        "Against x, it is lower in 4 of 5 comparisons. "
        "The difference is inconclusive in odd (+5% [-1%, 11%])."
    )


def test_the_answer_on_paper():
    assert said(scenario(stubborn("middle", 1), stubborn("worst", 2), stubborn("best", 0))) == [
        "regret",
        "best: 0 [0, 0]",
        "middle: 25 [25, 25]",
        "worst: 50 [50, 50]",
        "Against “middle”, it is lower in “best” (-25 [-25, -25]) "
        "and higher in “worst” (+25 [25, 25]).",
        "The ratio to “middle” runs from 0 in “best” to 2 [2, 2] in “worst”.",
    ]


def test_a_sweep_is_told_condition_by_condition():
    table = scenario(stubborn("a", 1), stubborn("b", 2), sweep={"rounds": [40, 8, 100, 20]})
    assert said(table)[1:5] == [
        "a: from 2 [2, 2] with rounds = 8 to 25 [25, 25] with rounds = 100",
        "b: from 4 [4, 4] with rounds = 8 to 50 [50, 50] with rounds = 100",
        "Against “a” at the same swept values, it is higher in 4 of 4 comparisons.",
        "3 conditions are not compared with the baseline, which plays another number of rounds.",
    ]


def test_conditions_of_unequal_rounds_are_not_compared():
    table = scenario(stubborn("bad", 2, rounds=10), stubborn("better", 1))
    assert said(table)[1:] == [
        "bad: 5 [5, 5] after 10 rounds",
        "better: 25 [25, 25] after 100 rounds",
        "“better” is not compared with the baseline, which plays another number of rounds.",
    ]
    result = sb.run(table)
    for rows in (result.summary()[1:], result.table("versus_baseline")):
        assert rows.filter(regex="difference|ratio").isna().all(axis=None)
        assert set(rows["verdict"]) == {"not compared, since the rounds differ"}
    assert "rounds" in repr(result)


def test_a_flat_sweep_has_no_range_and_no_leader():
    ucb = {"name": "ucb", "policy": "ucb"}
    (text, *_) = said(scenario(ucb, sweep={"policy.c": [2 + n / 100 for n in range(9)]}, runs=40))[
        1:
    ]
    assert text.startswith("It shows no clear difference: even the gap between ")


def test_a_leader_is_tested_against_all_its_rivals():
    ucb = {"name": "ucb", "policy": "ucb"}
    sweep = {"policy.c": [2, 2.01, 2.02, 2.03, 50, 60, 70, 80]}
    assert "(its gap to 3 others is inconclusive)" in said(scenario(ucb, sweep=sweep, runs=40))[1]


@pytest.mark.parametrize(
    ("having", "text"),
    [
        (2, "Too few runs have a value for a mean in “a” (2 of 30 runs)."),
        (8, "a: 5.50 [3.45, 7.55] (8 of 30 runs)"),
    ],
)
def test_a_mean_over_some_of_the_runs_counts_them(having, text):
    def some(run):
        return run.run + 2 if run.run < having else None

    table = scenario(stubborn("a", 1), measures=[some], runs=30)
    assert said(table)[1:] == [text]
    assert sb.run(table).summary()["some_runs"].item() == having
    assert f"({having} of 30 runs)" in repr(sb.run(table))


def test_scripted_agents_stay_out_of_the_answer():
    promoted = LOOP | {"name": "promoted", "group": [stubborn("promoter", 2, count=1)]}
    table = scenario(LOOP, promoted)
    rest = sb.run(table).summary().query("group == 'rest'")["regret"].item()
    assert any(text.startswith(f"promoted: {rest:.2f} [") for text in said(table))


def test_one_run_decides_nothing():
    assert "inconclusive for lack of runs" in " ".join(
        said(scenario(stubborn("a", 1), stubborn("b", 2), runs=1))
    )


def test_two_that_cannot_be_told_apart_are_said_to_be():
    alike = (LOOP | {"name": f"c {c}", "policy": {"kind": "ucb", "c": c}} for c in (2, 2.001))
    sentences = " ".join(said(scenario(stubborn("worst", 2), *alike)))
    assert "The gap is inconclusive between “c 2" in sentences


def first_arm(run):
    """The arm that agent 0 played first."""
    return run.actions[0, 0]


def arms(run):
    return run.actions[:, 0]


@pytest.mark.parametrize(
    ("more", "top", "terms"),
    [
        ({}, {}, ["regret"]),
        ({"rewiring": {"rule": "agreement", "one_way": True}}, {}, ["gini", "merit"]),
        (
            {"bandit": {"arms": 2, "new_arm": {"mean": 1, "round": 9, "top": 2}}},
            {},
            ["viral", "time to half"],
        ),
        ({}, {"measures": [arms, first_arm]}, ["arms, at its last step", "first arm"]),
        ({}, {"lead": "consensus"}, ["consensus"]),
        ({}, {"lead": ["luck", "locked_in", "regret"]}, ["luck", "locked in", "regret"]),
        ({}, {"lead": ["viral"]}, ["viral"]),
        ({}, {"lead": ["gini"], "sweep": {"network.agents": [4, 6]}}, ["gini"]),
    ],
)
def test_what_leads(more, top, terms):
    from socialbandits.study.report.page import _leading_picture

    result = sb.run(scenario(LOOP | more, LOOP | more | {"name": "ucb", "policy": "ucb"}, **top))
    assert [term for each in findings_of(result._contents) for term in each.terms] == terms
    assert _leading_picture(result._contents) in result.figures()


@pytest.mark.parametrize(
    ("lead", "message"),
    [(["ginni"], 'did you mean "gini"'), (3, "list the measures"), (["parent"], "unknown measure")],
)
def test_a_bad_lead_is_refused_before_any_work(lead, message, here):
    with pytest.raises(sb.InputError, match=message):
        sb.run(scenario(LOOP, lead=lead), "out")
    assert not (here / "out").exists()


def test_a_page_keeps_its_lead_shows_shares_alike_and_holds_its_warnings(here, blank_figures):
    pair = LOOP | {"name": "pair", "network": net("clique", 2)}
    result = sb.run(
        scenario({"name": "alone", "policy": "ucb"}, pair, lead=["consensus"], rounds=1000), "out"
    )
    assert read_study("out/scenario.toml").lead == ("consensus",)
    assert "lead" in sb.load("out").figures()
    assert answer_of("out").startswith("consensus\n")
    for table in soup_of("out").select("table"):
        names, *rows = (
            [cell.get_text() for cell in row.select("th, td")] for row in table.select("tr")
        )
        for name in {"consensus", "best arm share"} & set(names):
            assert all("%" in row[names.index(name)] for row in rows)
    (warning,) = set(result.summary()["warning"]) - {""}
    assert warning in soup_of("out").get_text()


def test_the_set_up_says_what_is_shared_and_what_differs():
    seen = LOOP | {"name": "dim", "observation": {"error": 0.1}, "sweep": {"policy.c": [2, 3]}}
    section = setup_section(read_study(scenario(LOOP, seen, seed=7)).conditions)
    assert section.facts == {
        "arms": "3 arms (bernoulli) with means 0.75, 0.5, 0.25",
        "network": "loop, 5 agents",
        "rounds": "100",
        "runs": "8",
        "seed": "7",
    }
    assert section.tables[0].rows.to_numpy().tolist() == [
        ["loop", "target-ucb (c = 2)", "perfect", ""],
        [
            "dim",
            "target-ucb (c = 2); or target-ucb (c = 3)",
            "chance = 1, error = 0.1, delay = 0",
            "policy.c = 2, 3",
        ],
    ]


def test_a_wide_table_is_split_and_loses_no_cell():
    rows = pd.DataFrame(
        {"name": ["a", "b"], "alike": "1"} | {f"m{n}": [f"{n}" * 20, "x"] for n in range(10)}
    )
    common, parts = Table(rows).laid_out()
    assert common == {"alike": "1"}
    assert len(parts) == 2
    joined = pd.concat([part.set_index("name") for part in parts], axis=1).reset_index()
    assert joined.equals(rows.drop(columns="alike"))


def test_a_share_short_of_all_is_not_shown_as_all():
    assert [number(x, share=True) for x in (0.99975, 0.999991, 1.0)] == [
        "99.98%",
        "99.9991%",
        "100%",
    ]


def test_keys_in_words():
    keys = [
        "network.agents",
        "policy.c",
        "network.kind",
        "group.a.policy.alpha",
        "bandit.new_arm.mean",
    ]
    assert list(map(key_name, keys)) == [
        "agents",
        "c of the policy",
        "network",
        "alpha of group a",
        "mean of the new arm",
    ]


REWIRED = LOOP | {"network": net("random-out", 8), "rewiring": {"rule": "agreement", "every": 3}}


def spent(run):
    return run.actions.mean(axis=1).cumsum()


def test_a_series_is_compared_with_its_null_model_as_its_table_has_it():
    table = scenario(REWIRED, measures=[spent], runs=30)
    row = sb.run(table).table("series").query("point == 0").iloc[-1]
    (sentence,) = (text for text in said(table) if "inconclusive" in text or "Against" in text)
    assert sentence.startswith("Against “loop, null model”")
    assert is_among(ESTIMATE.findall(sentence)[0], [row.filter(like="null_difference")])


def test_series_that_end_at_different_steps_are_not_compared():
    table = scenario(stubborn("long", 1), stubborn("short", 1, rounds=10), measures=[spent])
    assert said(table)[1:] == [
        "short: 10 [10, 10] after 10 rounds",
        "long: 100 [100, 100] after 100 rounds",
        "“short” is not compared with the baseline, which plays another number of rounds.",
    ]


def test_an_event_that_no_run_had_decides_nothing():
    table = scenario({"name": "alone", "policy": "ucb"}, LOOP, lead="locked_in")
    assert (
        said(table)[-1]
        == "Against “alone”, the difference is inconclusive in “loop” (0% [-37.3%, 37.3%])."
    )


def test_a_ratio_names_its_baseline_and_leaves_out_added_null_models():
    sentences = said(scenario(stubborn("worst", 2), REWIRED, lead="regret"))
    (ratio,) = (text for text in sentences if "ratio" in text)
    assert ratio.startswith("The ratio to “worst” is ")
    assert ratio.endswith(" in “loop”.")


def test_a_doubtful_gap_to_the_baseline_is_said_for_a_second_measure_too():
    alike = REWIRED | {"name": "late", "rewiring": {"rule": "agreement", "every": 100}}
    table = scenario(
        {k: v for k, v in REWIRED.items() if k != "rewiring"}, alike, lead=["gini", "locked_in"]
    )
    assert "The gap is inconclusive between “loop” and “late”." in said(table)


def test_of_many_groups_the_largest_differences_are_told():
    groups = [*({"name": f"g{n}", "count": 1} for n in range(4)), stubborn("bad", 2, count=1)]
    sentences = said(scenario(LOOP | {"network": net("clique", 12), "group": groups}))
    assert sentences[2].startswith("Against the rest (target-ucb), “bad” is higher")
    assert sentences[6].startswith(
        "Those are the 4 largest differences from the rest (target-ucb);"
    )


def test_graphs_of_one_size_are_told_apart_and_a_users_name_is_only_a_name():
    shapes = {"chain": arcs("ab", "bc"), "x, null model": arcs("ab", "cb")}
    study = read_study(scenario(*(LOOP | {"name": k, "network": v} for k, v in shapes.items())))
    words = "listed edges, 3 agents and 2 arcs (directed = True), the graph of"
    assert setup_section(study.conditions).tables[0].rows.to_numpy().tolist() == [
        ["chain", f"{words} “chain”"],
        ["x, null model", f"{words} “x, null model”"],
    ]


def test_swept_graphs_keep_their_names_in_the_set_up(here, blank_figures):
    swept = LOOP | {"sweep": {"network": [nx.path_graph(5), nx.star_graph(4)]}}
    sb.run(scenario({"name": "alone", "policy": "ucb"}, swept, runs=2, rounds=5), "out")
    text = soup_of("out").select_one("#part-1").get_text()
    assert "the graph of “loop (network = graph 1)”; or" in text
    assert "graph 3" not in text


def test_swept_null_models_are_not_called_the_first_point():
    sweep = {"rewiring.rule": ["agreement", "random"], "rewiring.every": [2, 10]}
    sentences = said(scenario(REWIRED, sweep=sweep, lead="gini"))
    assert sentences[-1].startswith("Against each one’s null model")


def test_a_baseline_with_a_sweep_of_its_own_says_which_point_was_used():
    swept = stubborn("a", 2, sweep={"policy.arm": [2, 0]})
    sentences = said(scenario(swept, stubborn("b", 1), sweep={"rounds": [4, 8]}))
    assert sentences[-2].startswith(
        "Against “a” with arm of the policy = 2, and otherwise at the same swept values, "
        "it is lower in “b (rounds = 4)” (-1 [-1, -1])"
    )


@pytest.mark.parametrize("is_series", [False, True])
def test_a_difference_over_some_of_the_runs_says_so(is_series):
    def seldom(run):
        arm = float(run.actions[0, 0])
        value = arm if arm == 2 or run.run < 2 else nan
        return [0, value] if is_series else value

    sentences = said(scenario(stubborn("a", 1), stubborn("b", 2), measures=[seldom]))
    assert sentences[-1] == (
        "Against “a”, the difference is inconclusive for lack of runs in “b” (+1). "
        "Only runs with a value in both are compared: 2 of 8."
    )


def test_rounding_is_no_difference():
    group = stubborn("a", 1, network=net("loop", 3), sweep={"network.agents": [3, 7, 10, 23]})
    table = scenario(group, bandit={"means": [0.7, 0.4]}, rounds=50)
    assert "it is the same in every run in 3 of 3 comparisons." in " ".join(said(table))
    assert Effects(np.array([[0.1 + 0.2, 0.3]] * 8), 1).table()["rank_low"].tolist() == [1, 1]


def test_two_runs_alike_show_no_lead_in_influence(here, blank_figures):
    sure = sb.Bernoulli([1.0, 0.0])
    sb.influence(net("star", 3), sure, sb.TargetUCB(), rounds=10, runs=2).save("out")
    assert "Its lead is inconclusive for lack of runs." in answer_of("out")
    assert "1 [-1, 1] for followers (inconclusive)" in answer_of("out")


def test_a_small_estimate_keeps_its_digits():
    assert with_interval(Estimate(-0.00161, -0.00172, -0.0015)) == "-0.00161 [-0.00172, -0.0015]"
