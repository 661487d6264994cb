import json
import re
from dataclasses import replace

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.dashboard import choices as offers
from socialbandits.dashboard.choices import POLICIES, RULES, TOPOLOGIES, Choices, first_choices
from socialbandits.dashboard.controls import condition_menu
from socialbandits.dashboard.model import WatchedRun
from socialbandits.dashboard.network import network
from socialbandits.dashboard.player import Playback
from socialbandits.dashboard.reasons import reasons
from socialbandits.scenario.parse import read_study
from socialbandits.world.rewiring import CANDIDATES
from tests.helpers import arcs, contacts, net, played, write

SMALL = Choices(agents=5, arms="0.5 0.6")
EVERY_CHOICE = [
    *({"topology": each} for each in TOPOLOGIES),
    *({"policy": each} for each in POLICIES),
    *({"rule": each, "candidates": who} for each in RULES[1:] for who in CANDIDATES),
    {"rule": "agreement", "moves": "grow", "candidates": "popular", "exponent": 2.0},
    {"chance": 0.5, "error": 0.1, "delay": 2},
]
LAUNCH = {"means": [0.6, 0.4], "new_arm": {"mean": 0.9, "round": 7, "count": 1}}


def watched(rounds=0, **condition):
    plain = {"name": "a", "policy": "target-ucb", "network": net("loop", 5), "bandit": {"arms": 3}}
    (only, *_) = read_study({"condition": [plain | condition]}).conditions
    model = WatchedRun(only.setting, 0, None)
    for _ in range(rounds):
        model.step()
    return model


def check_foretells_the_run(model, rounds):
    """Against the run as it plays with nobody looking on."""
    told = []
    for _ in range(rounds):
        told.append([reasons(agent, model.played + 1)["arm"] for agent in model.agents])
        model.step()
        assert told[-1] == [agent.action for agent in model.agents]
    setting = model.setting
    parts = {name: getattr(setting, name) for name in ("groups", "rewiring", "observation")}
    history = played(setting.network, setting.bandit, setting.policy, "mesa", rounds, **parts)
    assert told == history.actions.tolist()
    learners = [agent.number for agent in model.learners]
    assert model.regret[-1][0] == pytest.approx(history.regret[learners].mean())


@pytest.mark.parametrize("chosen", EVERY_CHOICE, ids=str)
def test_every_choice_plays_as_the_panel_says(chosen):
    player = Playback(replace(SMALL, **chosen))
    check_foretells_the_run(player.model, 22)
    shown = reasons(player.model.agents[0], 23)
    assert {len(row) for row in shown["rows"]} == {len(shown["terms"])}
    if shown["terms"][-1]["name"] == "score":
        scores = [float(row[-1]) for row in shown["rows"]]
        assert scores[shown["arm"]] == max(scores)
        assert ".score makes of" not in shown["terms"][-1]["meaning"]


@pytest.mark.parametrize(
    "condition",
    [
        {"bandit": LAUNCH},
        {"bandit": LAUNCH, "policy": "thompson", "rewiring": {"every": 3, "one_way": True}},
        {
            "bandit": {"arms": 3, "drift": 0.3},
            "group": [{"name": "g", "count": 2, "policy": {"kind": "stubborn", "arm": "worst"}}],
        },
        {
            "bandit": {"means": [0.9, 0.1], "changes": [{"round": 5, "means": [0.1, 0.9]}]},
            "policy": {"kind": "alpha-optimal", "alpha": 1},
        },
    ],
)
def test_the_panel_foretells_a_launch_a_rewiring_and_moving_means(condition):
    check_foretells_the_run(watched(**condition), 25)


def test_the_terms_on_paper():
    """By round 10 the target has played arm 1 nine times. With ln 10 = 2.3026 and C = 2."""
    target = {"name": "t", "nodes": ["t"], "policy": {"kind": "stubborn", "arm": 1}}
    model = watched(9, network=arcs("at"), bandit={"means": [1, 0]}, group=[target])
    shown = reasons(model.agents[0], 10)
    assert [term["name"] for term in shown["terms"]] == [
        "N",
        "Ñ",
        "m",
        "estimation",
        "target",
        "score",
    ]
    assert shown["rows"] == [
        ["6", "0", "1.0000", "0.8761", "0.0000", "1.0000"],
        ["3", "9", "0.0000", "1.2390", "0.8165", "1.0116"],
    ]
    assert shown["arm"] == 1


def test_a_followers_score_is_in_weighted_plays():
    graph = arcs("ab", "ac") | {"weights": [0.3, 2.5]}
    targets = [
        {"name": node, "nodes": [node], "policy": {"kind": "stubborn", "arm": arm}}
        for arm, node in enumerate("bc")
    ]
    model = watched(10, network=graph, policy="greedy-follower", group=targets)
    assert [float(row[-1]) for row in reasons(model.agents[0], 11)["rows"]] == [3, 25, 0]


def test_a_policy_of_chances_shows_them():
    shown = reasons(watched(9, policy="q-learner").agents[0], 10)
    q, chances = np.array(shown["rows"])[:, -2:].astype(float).T
    assert chances == pytest.approx(np.exp(6 * q) / np.exp(6 * q).sum(), abs=1e-3)


def test_a_new_arm_has_no_mean_until_its_launch():
    means = [network(watched(rounds, bandit=LAUNCH), 0)["arms"][2]["mean"] for rounds in (0, 6, 7)]
    assert means == ["to be launched in round 7"] * 2 + ["0.9"]


def test_the_network_says_who_is_who():
    group = {"name": "promoters", "nodes": ["Cy"], "policy": {"kind": "stubborn", "arm": 1}}
    shape = arcs(
        ("Al", "李明"), ("Bo", "李明"), ("Cy", "李明"), ("Di", "Al"), ("Ed", "Al"), ("Flo", "Bo")
    )
    drawn = network(watched(network=shape, group=[group]), 0)
    assert drawn["followed"] == "Most followed, with their counts: 李明 (3), Al (2), Bo (1)."
    nodes = {node["label"]: node for node in drawn["nodes"]}
    assert nodes.keys() == {"李明 (3)", "Al (2)", "Bo (1)", "Cy", "Di", "Ed", "Flo"}
    shapes = {each["name"]: each["shape"] for each in drawn["groups"]}
    assert nodes["Cy"]["shape"] == shapes["promoters"] != shapes["rest"] == nodes["Di"]["shape"]
    assert network(watched(), 0)["followed"] == "Every agent has 2 followers."


@pytest.mark.parametrize(
    "chosen",
    [
        {"arms": "0.5 two"},
        {"arms": "1.2 0.4"},
        {"seed": "x"},
        {"policy": "pooled-ucb", "error": 0.1},
    ],
)
def test_a_bad_control_is_explained(chosen):
    frame = Playback(replace(SMALL, **chosen)).frame()
    assert re.search("arms are|means holds|seed is|cannot be combined", frame["problem"])
    assert not frame["can_play"]


@pytest.fixture
def scenario(here, monkeypatch):
    text = (
        "rounds = 31\nseed = 4\n[bandit]\narms = 3\n"
        '[[condition]]\nname = "crowd"\npolicy = "ucb"\n'
        'network = { kind = "loop", agents = 5000 }\n'
        '[[condition]]\nname = "few"\npolicy = { kind = "target-ucb", c = 1 }\n'
        'network = { kind = "loop", agents = 5 }\n'
    )
    monkeypatch.setenv(offers.SCENARIO_VARIABLE, str(write("s.toml", text)))
    offers.offered.cache_clear()
    yield "s.toml"
    offers.offered.cache_clear()


def test_a_scenario_ends_at_its_last_round_with_the_regret_of_run_0(scenario):
    player = Playback(first_choices())
    player.toggle()
    while (frame := player.frame())["playing"]:
        player.advance(None, None)
    player.step()
    assert (player.model.played, frame["can_play"], frame["reasons"]) == (31, False, None)
    assert frame["notices"] == ["the theory needs C > 3/2 and does not cover C = 1"]
    assert player.model.regret[-1][0] == pytest.approx(
        sb.run(scenario, runs=1).summary()["regret"][1]
    )
    json.dumps(frame, allow_nan=False)


def test_a_condition_that_is_too_large_stays_in_the_menu_and_says_why(scenario):
    assert condition_menu()[0] == {"value": "crowd", "text": "crowd: too large, with 5,000 agents"}
    assert "at most 400" in Playback(first_choices().with_condition("crowd")).frame()["problem"]


def test_play_goes_at_the_speed_asked_and_stops_where_it_is_told(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("socialbandits.dashboard.player.monotonic", lambda: clock[0])
    player = Playback(SMALL)
    player.advance(10, None)
    player.toggle()
    seen = []
    for seconds in (0.1, 0.5, 3, 1):
        clock[0] += seconds
        player.advance(10, 20)
        seen.append((player.model.played, player.is_playing))
    assert seen == [(1, True), (6, True), (20, False), (20, False)]


def test_under_lives_it_shows_the_plays_of_the_study_and_foretells_each_rest():
    lives, bandit = {"activity": 0.6, "turnover": 0.1}, {"arms": 3, "tastes": {"sd": 0.1}}
    model = watched(bandit=bandit, **lives)
    arms = sb.Bernoulli(arms=3, tastes=sb.Tastes(0.1))
    history = played(net("loop", 5), arms, sb.TargetUCB(), rounds=30, **lives)
    for t, actions in enumerate(history.actions.tolist(), 1):
        foretold = [reasons(agent, t)["arm"] for agent in model.agents]
        model.step()
        assert [node["arm"] for node in network(model, 0)["nodes"]] == actions
        assert foretold == [arm if arm >= 0 else None for arm in actions]


def test_camps_have_colours_and_those_who_are_absent_have_no_arcs():
    bandit = {"arms": 3, "tastes": {"sd": 0.2, "camps": [3, 2]}}
    late = [{"name": "late", "nodes": [0], "arrives": 3}]
    for rounds, is_absent in ((0, True), (2, True), (3, False)):
        model = watched(rounds, bandit=bandit, group=late)
        shown = network(model, 0)
        assert [node["absent"] for node in shown["nodes"]] == [is_absent, *[False] * 4]
        assert len(model.arcs()) == 10 - 4 * is_absent
        assert ("is not there" in shown["nodes"][0]["about"]) == is_absent
    setting = model.setting
    camps = played(setting.network, setting.bandit, setting.policy, rounds=3).camps
    assert [x["camp"] for x in shown["nodes"]] == [shown["camps"][n]["colour"] for n in camps]
    assert shown["homophily"].startswith(f"{(camps == np.roll(camps, 1)).mean():.0%} of the arcs")


def test_contacts_are_drawn_for_the_round_that_was_played():
    met = contacts([(0, 0, 1), (1, 1, 2), (1, 0, 2), (3, 2, 3)], repeat=True)
    for rounds, pairs in ((0, 1), (1, 1), (2, 2), (3, 0), (4, 1), (6, 2)):
        model = watched(rounds, network=met)
        assert len(model.arcs()) == 2 * pairs
        assert f"round {max(1, rounds)}, which has {pairs} contact" in network(model, 0)["followed"]
    check_foretells_the_run(watched(network=met), 20)
