import re

import pytest

import socialbandits as sb
from socialbandits.scenario.parse import read_study
from tests.helpers import SMALL, shared, write

LOOP = '{ kind = "loop", agents = 5 }'
GROUP = '[[condition.group]]\nname = "{}"\n{}\n'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "arms = 3",
            "means = [0.5, 1.2]",
            "bandit.means holds 1.2; it should be less than or equal to 1",
        ),
        ("arms = 3", "means = [nan, 0.5]", "bandit.means holds nan"),
        ("arms = 3", "means = []", "no arms"),
        ("arms = 3", "arms = 0", "bandit.arms is 0"),
        ("arms = 3", "arms = 20000", "past the limit of 10,000"),
        (
            "arms = 3",
            "arms = 2\nchanges = [{ round = 61, arm = 0, mean = 1 }]",
            "after the last round",
        ),
        ("runs = 6", "runs = 0", "runs is 0"),
        ("runs = 6", 'runs = "6"', "runs is '6'; it should be a valid integer"),
        ("runs = 6", "seed = -1", "seed is -1"),
        ("runs = 6", "rnus = 6", 'did you mean "runs"'),
        ("runs = 6", "runs = ", "not valid TOML.*line 2"),
        ('"ucb"', '"ubc"', 'condition "alone": unknown policy "ubc"; did you mean "ucb"'),
        ('"ucb"', '{ kind = "ucb", c = 0 }', "policy.c is 0"),
        ('"ucb"', '{ kind = "stubborn", arm = 3 }', "the arms are 0 to 2"),
        ('"ucb"', '"nowhere.py:Mine"', "no such file"),
        ('"alone"', '"loop"', 'two conditions are named "loop"'),
        ('"ucb"', '"ucb"\nbaseline = "lop"', 'did you mean "loop"'),
        (
            "agents = 5",
            "agents = 2",
            'condition "loop": network.agents is 2; a loop needs at least 3',
        ),
        ("agents = 5", "agent = 5", 'did you mean "agents"'),
        ("agents = 5", "agents = 1000000000", "past the limit"),
        (LOOP, '{ kind = "barabasi-albert", agents = 3, m = 3 }', "network.m is 3"),
        (LOOP, '{ kind = "random-out", agents = 3, watch = 3 }', "network.watch is 3"),
        (LOOP, '{ kind = "erdos-renyi", agents = 1000000 }', "edges is past the limit"),
        (LOOP, f'{LOOP}\nrewiring = "agreement"', "undirected; set one_way = true"),
        (LOOP, f"{LOOP}\nrewiring = {{ every = 99, one_way = true }}", "after the last round"),
        (LOOP, f"{LOOP}\nruns = 3", "belongs at the top"),
        (LOOP, LOOP + "\n" + GROUP.format("a", "nodes = [9]"), 'group "a": unknown node "9"'),
        (LOOP, LOOP + "\n" + GROUP.format("a", "share = 0.01"), "less than one of 5 agents"),
        (LOOP, LOOP + "\n" + GROUP.format("a", ""), "give one of nodes"),
        (
            LOOP,
            LOOP + "\n" + GROUP.format("a", "nodes = [1]") + GROUP.format("b", "nodes = [1]"),
            'overlap at node "1"',
        ),
        (
            LOOP,
            LOOP + "\n" + GROUP.format("a", "top = 3") + GROUP.format("b", "count = 3"),
            "overlap",
        ),
        (LOOP, LOOP + '\n[sweep]\n"policy.cc" = [1]', 'did you mean "policy.c"'),
        (
            LOOP,
            LOOP + '\n[sweep]\n"network.agents" = [5, 2]',
            "network.agents = 2: network.agents is 2",
        ),
        (
            LOOP,
            LOOP + f"\n[sweep]\nseed = {list(range(200))}\nrounds = {list(range(1, 99))}",
            "conditions is past",
        ),
    ],
)
def test_bad_input_gets_one_message_before_any_work(cli, here, old, new, message):
    ran = cli("run", write("study.toml", SMALL.replace(old, new)))
    assert (ran.code, ran.out) == (1, "")
    assert re.fullmatch(f"error: study.toml: .*{message}.*", ran.err), ran.err
    assert not (here / "results").exists()


def test_a_small_c_runs_with_a_notice(here):
    write("study.toml", SMALL.replace('"target-ucb"', '{ kind = "target-ucb", c = 1.5 }'))
    with pytest.warns(sb.Notice, match="does not cover C = 1.5"):
        assert len(sb.run("study.toml").summary()) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scenario_saved_by_windows_reads_the_same(here, encoding):
    text = SMALL.replace('"alone"', '"Zoë"').replace("\n", "\r\n")
    assert read_study(write("study.toml", text.encode(encoding))).conditions[0].name == "Zoë"


@pytest.mark.parametrize("name", ["topologies", "poor-target", "own-graph"])
def test_the_examples_run_as_they_are(name):
    summary = sb.run(shared(f"examples/{name}.toml"), runs=2, rounds=50).summary()
    assert (summary["regret"] > 0).all()


def sweep(text):
    return sb.run(write("study.toml", f"{SMALL}[sweep]\n{text}")).summary()


def test_a_sweep_multiplies_only_the_conditions_that_have_the_key(here):
    summary = sweep('"network.agents" = [3, 4]\npolicy.c = [2, 3]')
    assert summary["agents"].tolist() == [1, 1, 3, 3, 4, 4]
    assert summary["policy.c"].tolist() == [2, 3] * 3
    assert summary["baseline"].tolist() == [
        "",
        *["alone (policy.c = 2)"] * 2,
        *[f"alone (policy.c = {c})" for c in (3, 2, 3)],
    ]


def test_a_swept_point_equals_the_condition_written_out(here):
    swept = sweep('"network.agents" = [3, 5]\n"bandit.arms" = [3, 4]\nseed = [0, 1]')
    point = swept.query("`network.agents` == 5 and `bandit.arms` == 3 and seed == 0")
    assert point["regret"].item() == sb.run(write("plain.toml", SMALL)).summary()["regret"][1]
    assert swept["regret"].is_unique


@pytest.mark.parametrize("key", ["policy", "policy.kind"])
def test_policies_can_be_swept(here, key):
    assert sweep(f'"{key}" = ["thompson", "ucb"]')["policy"].tolist() == ["thompson", "ucb"] * 2


def test_a_key_swept_for_one_condition_leaves_the_others_column_whole(here):
    summary = sb.run(
        write("study.toml", SMALL + 'sweep = { runs = [2, 4], policy = ["thompson"] }')
    ).summary()
    assert summary["runs"].tolist() == [6, 2, 4]
    assert summary["policy"].tolist() == ["ucb", "thompson", "thompson"]
