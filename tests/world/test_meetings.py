"""Playing a list of contacts."""

import pickle
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.lab.design import Design
from tests.helpers import (
    TWO_ARMS,
    both_engines,
    contacts,
    played,
    random_contacts,
    shared,
    whole,
    write,
)

ARMS, ROWS = sb.Bernoulli(arms=3), random_contacts(agents=7, windows=30, rows=45)
GRAPH = nx.barabasi_albert_graph(9, 2, seed=1)


def pairs_in(rows, *windows):
    return {frozenset((a, b)) for t, a, b in rows if t in windows and a != b}


def edges_of(graph):
    return set(map(frozenset, graph.edges))


# From a separate program.
@pytest.mark.parametrize(
    ("step", "windows", "regret"), [(300, 1159, 80.6), (3600, 97, 44.1), (None, 1, 21.2)]
)
def test_regret_on_the_hospital_ward_is_what_another_program_found(step, windows, regret):
    path = shared("data/contacts/hospital.dat")
    if step:
        network = sb.Contacts(path, step=step, repeat=True)
        assert len(network.counts()) == windows
    else:
        network = sb.read_graph(path, source=2, target=3, merge_times=True)
    result = sb.simulate(network, sb.Bernoulli(arms=10), sb.TargetUCB(), runs=300, workers=1)
    assert result.summary()[["agents", "regret"]].iloc[0].tolist() == pytest.approx(
        [75, regret], rel=0.05
    )


@both_engines
@pytest.mark.parametrize(
    ("policy", "parts"),
    [
        *((each, {}) for each in (sb.TargetUCB(), sb.PooledUCB(), sb.Conformist())),
        (sb.GuardedTargetUCB(), {"observation": sb.Observation(0.5, 0.1, 2, history="seen")}),
        (sb.Conformist(), {"turnover": 0.05, "activity": 0.7}),
        (sb.TargetUCB(), {"groups": [sb.Group("hubs", top=2, arrives=9, leaves=40)]}),
    ],
)
@pytest.mark.parametrize("is_directed", [False, True])
def test_a_list_that_repeats_one_graph_gives_its_history(engine, policy, parts, is_directed):
    graph = nx.DiGraph(list(GRAPH.edges)) if is_directed else GRAPH
    rows = [(t, *edge) for t in range(3) for edge in graph.edges]
    listed, fixed = (
        played(network, ARMS, policy, engine, 60, **parts)
        for network in (contacts(rows, repeat=True, shuffle=True, directed=is_directed), graph)
    )
    assert np.array_equal(listed.actions, fixed.actions)
    assert np.array_equal(listed.regret, fixed.regret)


def test_an_agent_counts_just_those_whom_it_meets_once_each():
    model = sb.SocialBanditModel(contacts(ROWS + ROWS, repeat=True), ARMS, sb.TargetUCB(), seed=3)
    agents, seen = list(model.agents), np.zeros((7, 3))
    for t in range(45):
        model.step()
        met = pairs_in(ROWS, t % 30)
        for one, other in map(tuple, met):
            seen[one, agents[other].action] += 1
            seen[other, agents[one].action] += 1
        assert edges_of(model.graph) == met
        assert [x.mind.neighbours for x in agents] == [sum(n in x for x in met) for n in range(7)]
    assert [agent.mind.watched for agent in agents] == seen.tolist()


@both_engines
@pytest.mark.parametrize("seed", range(4))
def test_a_new_arm_is_heard_of_only_along_contacts_in_their_order(engine, seed):
    rows = random_contacts(12, 30, 30, seed)
    bandit = sb.Bernoulli([0.2, 0.1], new_arm=sb.NewArm(0.9, 5, nodes=[0], window=4))
    history = played(contacts(rows), bandit, sb.TargetUCB(), engine, 30, seed)
    is_new, first = history.actions == 2, {0: 5}
    for t in range(5, 30):
        for pair in pairs_in(rows, t - 1):
            for one, other in (sorted(pair), sorted(pair)[::-1]):
                if is_new[t - 1, one]:
                    first.setdefault(other, t + 1)
    assert {n: 1 + is_new[:, n].argmax() for n in range(12) if is_new[:, n].any()} == first
    nodes = history.to_networkx().nodes
    for child, parent in nodes(data="parent"):
        dates = {n: nodes[n].get("adopted_round", np.inf) for n in nodes}
        until = int(dates[child]) if child and dates[child] < np.inf else 0
        met = {
            n for t in range(1, until) for n in nodes
            if dates[n] <= t and {child, n} in pairs_in(rows, t - 1)
        }  # fmt: skip
        assert int(parent) in met if met else parent is None


def test_a_chain_in_the_wrong_order_of_time_carries_no_word():
    bandit = sb.Bernoulli([0.0], new_arm=sb.NewArm(1.0, 2, nodes=["a"], window=2))
    for times, reached in (((3, 6), 3), ((6, 3), 2)):
        rows = [(0, "a", "a"), (times[0], "a", "b"), (times[1], "b", "c"), (9, "c", "c")]
        history = played(contacts(rows), bandit, sb.UCB(c=0.01), rounds=10)
        assert (history.actions == 1).any(axis=0).sum() == reached


def test_the_null_model_shuffles_the_windows_that_are_played_afresh_for_each_run():
    result = sb.simulate(contacts(ROWS), ARMS, sb.TargetUCB(), rounds=20, runs=3)
    assert list(whole(result).index) == ["target-ucb", "target-ucb, null model"]
    assert "regret" in set(result.table("versus_null")["measure"])
    real, *shuffled = (
        [frozenset(edges_of(graph)) for graph in result.history(point, run).networks().values()]
        for point, run in ((0, 0), (1, 0), (1, 1))
    )
    assert real == [pairs_in(ROWS, window) for window in range(20)]
    assert Counter(real) == Counter(shuffled[0]) == Counter(shuffled[1])
    assert len({tuple(each) for each in (real, *shuffled)}) == 3


@both_engines
@pytest.mark.parametrize("shuffle", [False, True])
def test_measures_link_only_those_who_meet_in_the_rounds_played(engine, shuffle):
    network = contacts(ROWS, shuffle=shuffle)
    result = sb.simulate(network, ARMS, sb.TargetUCB(), rounds=4, runs=2, engine=engine)
    history = result.history(0, 1)
    met = set().union(*map(edges_of, history.networks().values()))
    assert edges_of(history.to_networkx()) == met < pairs_in(ROWS, *range(30))
    degrees = result.agents().query("point == 0 and run == 1")["degree"]
    assert degrees.tolist() == [sum(n in pair for pair in met) for n in range(7)]
    assert shuffle or any("only the first 4 of the 30 windows" in x for x in result.notices)


def test_influence_goes_forward_in_time():
    # "late" meets everyone, but only in the last round, and "early" meets them all along.
    rows = [(t, "early", n) for t in range(199) for n in "abc"] + [(199, "late", n) for n in "abc"]
    found = sb.influence(contacts(rows), TWO_ARMS, sb.TargetUCB(), rounds=200, runs=20)
    table = found.summary().set_index("label")
    assert table["effect"]["late"] == 0 < table["effect_low"]["early"]
    assert table["followers"]["late"] == table["followers"]["early"] == 3


@pytest.mark.parametrize("as_object", [False, True])
def test_a_dataframe_is_saved_without_its_other_columns_and_plays_again(
    here, without_figures, as_object
):
    frame = pd.DataFrame(ROWS, columns=["time", "a", "b"]).assign(note="secret")
    keys = {"path": frame, "step": 1, "source": "a", "target": "b"}
    network = sb.Contacts(**keys) if as_object else {"kind": "contacts", **keys}
    condition = {"name": "met", "policy": "target-ucb", "network": network}
    result = sb.run({"rounds": 25, "runs": 2, "bandit": ARMS, "condition": [condition]}, "out")
    (kept,) = Path("out/inputs").glob("*/*.csv")
    assert b"secret" not in kept.read_bytes()
    for point in (0, 1):
        assert np.array_equal(
            sb.load("out").history(point, 1).actions, result.history(point, 1).actions
        )
    again = sb.run("out/scenario.toml").summary()
    pd.testing.assert_frame_equal(again, result.summary())


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (
            "time a b x\n2024-01-01 23:00 p q secret\n2024-01-02 00:00 q r secret\n",
            {"time": "1+time"},
        ),
        ("2024-01-01 23:00,p,q,secret\n2024-01-02 00:00,q,r,secret\n", {}),
        ("# t a b x\n0 p q secret\n20 q r secret\n", {}),
        (
            "d,t,e,i,j,x\n2024-01-01,9:00,11:00,p,q,secret\n",
            {"time": "d+t", "end": "d+e", "step": "1h"},
        ),
    ],
)
def test_a_saved_list_plays_again_without_its_other_columns(here, without_figures, text, keys):
    network = sb.Contacts(write("met.txt", text), **keys)
    sb.simulate(network, ARMS, sb.TargetUCB(), rounds=2, runs=1).save("out")
    Path("met.txt").unlink()
    assert b"secret" not in next(Path("out/inputs").glob("*/met*")).read_bytes()
    assert sb.load("out").history(0).actions.shape[0] == 2


def test_a_file_whose_times_change_is_other_work(here, without_figures):
    network = {"kind": "contacts", "path": "met.csv", "step": 1, "repeat": True}
    study = {
        "rounds": 9,
        "bandit": ARMS,
        "condition": [{"name": "a", "policy": "ucb", "network": network}],
    }
    write("met.csv", "time,a,b\n0,x,y\n1,y,z\n")
    sb.run(study, "out", runs=2)
    write("met.csv", "time,a,b\n1,x,y\n0,y,z\n")
    with pytest.raises(sb.InputError, match="overwrite"):
        sb.run(study, "out", runs=2)


def test_a_mesa_model_stops_at_the_end_of_the_list_and_can_be_copied():
    model = sb.SocialBanditModel(contacts([(0, 0, 1), (1, 1, 2)]), ARMS, sb.TargetUCB(), seed=0)
    model.step()
    model = pickle.loads(pickle.dumps(model))
    model.step()
    for _ in range(2):
        with pytest.raises(sb.InputError, match="fill 2 windows"):
            model.step()
    assert model.round == 2


@pytest.mark.parametrize("sight", [None, sb.Observation(chance=0.5)])
def test_one_who_is_removed_meets_nobody(sight):
    network = contacts([(t, n, 2) for t in range(9) for n in (0, 1)])
    model = sb.SocialBanditModel(network, ARMS, sb.TargetUCB(), seed=0, observation=sight)
    gone, _, hub = model.agents
    model.step()
    gone.remove()
    for _ in range(8):
        model.step()
        assert sum(hub.mind.watched_last) <= hub.mind.neighbours == len(hub.neighbours) == 1


def test_a_subclass_gives_the_plain_tables():
    class Same(sb.BanditAgent):
        pass

    plain, own = (
        sb.simulate(contacts(ROWS), ARMS, sb.TargetUCB(), rounds=20, runs=2, agent_class=each)
        for each in (None, Same)
    )
    pd.testing.assert_frame_equal(plain.agents(), own.agents())


class Stopping(sb.SocialBanditModel):
    def step(self):
        super().step()
        self.running = False


def simulated(**more):
    return sb.simulate(contacts(ROWS), TWO_ARMS, sb.TargetUCB(), **{"rounds": 30, "runs": 1} | more)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: simulated(rounds=31), "fill 30 windows.*31 rounds.*repeat = true"),
        (lambda: simulated(rewiring=sb.Rewiring(one_way=True)), "cannot be rewired"),
        (lambda: simulated(observation=sb.Observation(history="whole")), "only while they meet"),
        (lambda: simulated(model_class=Stopping), "stopped early.*all contacts"),
        (lambda: simulated(weight="weight"), "no weights"),
        (lambda: simulated().history(0).target_quality(), "not contacts"),
        (
            lambda: sb.SocialBanditModel(contacts(ROWS), ARMS, sb.UCB()).agents[0].watch([]),
            "contacts",
        ),
        (lambda: sb.simulate(pd.DataFrame(ROWS), ARMS, sb.UCB()), "sb.Contacts"),
        (lambda: Design(network={"kind": "contacts", "path": "met.csv"}), "not contacts"),
    ],
)
def test_what_contacts_cannot_do_is_refused(attempt, message):
    with pytest.raises(sb.InputError, match=message):
        attempt()
