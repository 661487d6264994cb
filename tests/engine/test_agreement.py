"""The two engines give the same history, whatever the setting and however the work is split."""

from functools import partial
from math import exp, log

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from socialbandits.engine import batch
from tests.helpers import (
    ROOT,
    TWO_ARMS,
    both_engines,
    contacts,
    net,
    played,
    random_contacts,
    write,
)

ROUNDS = 40


class Weighing(sb.Policy):
    """A user's policy, which gets edge weights in the user's units."""

    slots_per_arm = 1

    def prepare(self, watched, degree):
        return watched[0] - degree

    def score(self, mean, watched_last, memory, arm, prepared):
        return mean + 0.2 * watched_last + 0.01 * (memory[arm] + prepared * arm)

    def learn(self, memory, arm, watched_last):
        memory[arm] += watched_last[arm]


@sb.drafted(seldom=True)
def daring(key, plays):
    return exp(sb.normal(key)) / log(2 + plays)


class Drafting(sb.Policy):
    """A user's policy with drafts, some of which are seldom needed."""

    @sb.drafted
    def score(self, mean, plays, watched_last, key):
        dare = daring(sb.fold(key, 1), plays) if sb.uniform(key) < 0.2 else 0.0
        return mean + 0.1 * watched_last + dare


def differing(policy):
    """The policy with each of its parameters drawn."""
    return type(policy)(*[sb.Draw("uniform", low=0.1, high=0.4)] * len(policy.parameters()))


POLICIES = [
    Weighing(),
    Drafting(),
    *(sb.Policy.of_kind(f"soft-{kind}")() for kind in ("target-ucb", "epsilon-greedy")),
    sb.QLearner(sb.Draw("among", values=[0.1, 0.9]), sb.Draw("normal", link="logistic", high=9)),
    *map(differing, (sb.TargetUCB(), sb.Toyokawa())),
    *(policy() for policy in sb.Policy.kinds().values() if not policy.scripted),
    *(sb.TargetUCB(0.5), sb.AlphaOptimal(0.6), sb.Stubborn("worst"), sb.Stubborn(0)),
    sb.Replay(actions=[0, 1, 1, 0] * 10),
    sb.Replay(ROOT / "tests/fixtures/one-player.csv"),
]
means = st.sampled_from([0.0, 0.3, 0.5, 0.9, 1.0])


class Fickle(sb.Rule):
    """A user's rule, which asks for all that a rule is told of two agents."""

    def worth(
        self, followers, their_followers, last_arm, their_last_arm, charm, their_charm, pair_key
    ):
        alike = (last_arm == their_last_arm) - abs(charm - their_charm)
        return alike + their_followers / (followers + 1) + sb.uniform(pair_key)


def spotlight(followers, charm, mean, last_arm, t, key):
    return charm * (followers + abs(mean[last_arm])) + sb.uniform(key) / t


RULES = [
    Fickle(),
    *({"kind": kind, "name": "charm"} if kind == "trait" else kind for kind in sb.Rule.kinds()),
]


@st.composite
def rewirings(draw):
    candidates = draw(st.sampled_from(["anyone", "friends-of-friends", "popular", spotlight]))
    terms = {"every": draw(st.integers(1, 5)), "candidates": candidates, "one_way": True}
    if candidates == "popular":
        terms["exponent"] = draw(st.sampled_from([None, 0, -1, 0.5, 3]))
    if draw(st.booleans()):
        terms |= {"moves": "grow", "most": draw(st.sampled_from([None, 1, 3]))}
    return sb.Rewiring(draw(st.sampled_from(RULES)), **terms)


LIVES = {
    "activity": st.sampled_from([0.1, 0.7, sb.Draw("uniform")]),
    "turnover": st.sampled_from([0.02, 0.2, 1.0]),
}
STAYS = {"arrives": st.integers(1, 15), "leaves": st.integers(16, ROUNDS)}


@st.composite
def settings_to_play(draw):
    agents, arms = draw(st.integers(3, 9)), draw(st.integers(2, 5))
    policy, other = draw(st.sampled_from(POLICIES)), draw(st.sampled_from(POLICIES))
    has_lives = draw(st.booleans())
    parts = draw(st.fixed_dictionaries({}, optional=LIVES if has_lives else {}))
    own = draw(st.fixed_dictionaries({}, optional=STAYS if has_lives else {}))
    graph = nx.empty_graph(agents, draw(st.sampled_from([nx.Graph, nx.DiGraph])))
    ends = st.integers(0, agents - 1)
    weights = st.sampled_from([0.1, 1 / 3, 2.0, 7.0])
    graph.add_weighted_edges_from(draw(st.lists(st.tuples(ends, ends, weights), max_size=20)))
    kinds = [net("clique", agents), net("clique", 26), net("erdos-renyi", agents), graph, graph]
    network = draw(st.sampled_from(kinds))
    if draw(st.booleans()):
        parts |= {"rewiring": draw(rewirings()), "traits": {"charm": sb.Draw("uniform")}}
        has_ties = network is not graph or any(one != other for one, other in graph.edges)
        if not has_ties or draw(st.integers(0, 3)) == 3:
            network = net("random-out", agents, watch=0)
    elif draw(st.integers(0, 2)) == 2:
        rows = random_contacts(agents, *(draw(st.integers(2, most)) for most in (60, 200)))
        order = {"shuffle": draw(st.sampled_from([False, True, 5])), "repeat": True}
        network = contacts(rows, directed=draw(st.booleans()), **order)
    elif network is graph and "rewards" not in policy.sees() + other.sees() and draw(st.booleans()):
        parts["weight"] = "weight"
    sight = draw(st.sampled_from([{}, {}, {"history": "seen"}]))
    if "rewards" not in policy.sees() + other.sees() and draw(st.booleans()):
        sight = sight | {
            "chance": draw(means),
            "error": draw(means),
            "delay": draw(st.integers(0, 3)),
        }
    parts["observation"] = sb.Observation(**sight)
    events = draw(st.just({}) | st.fixed_dictionaries({"drift": means, "redraw": means})).copy()
    if "zollman" in (policy.kind, other.kind):
        arms = 2
    elif draw(st.booleans()):
        events["new_arm"] = sb.NewArm(draw(means), draw(st.integers(1, 20)), count=1, window=6)
    if draw(st.booleans()):
        events["changes"] = [sb.Change(draw(st.integers(2, ROUNDS)), arm=0, mean=draw(means))]
    if has_lives and draw(st.booleans()):
        events["tastes"] = sb.Tastes(draw(means), draw(st.sampled_from([None, 2, [2, 1]])))
    if has_lives and draw(st.booleans()):
        own["means"] = draw(st.lists(means, min_size=arms, max_size=arms))
    parts["groups"] = [sb.Group("others", other, count=draw(st.integers(0, 2)), **own)]
    given_means = draw(st.none() | st.lists(means, min_size=arms, max_size=arms))
    kinds = [sb.Bernoulli, sb.Beta, partial(sb.Binomial, trials=draw(st.sampled_from([3, 60])))]
    if not (policy.needs_range or other.needs_range):
        kinds.append(partial(sb.Gaussian, sd=draw(st.sampled_from([0, 0.3, 5000]))))
        kinds.append(partial(sb.WinLoss, win=draw(st.sampled_from([1, 2.3])), loss=-0.7))
    events["order"] = draw(st.sampled_from(["shuffled", "given"]))
    bandit = draw(st.sampled_from(kinds))(given_means, arms=arms, **events)
    return (network, bandit, policy), parts | {"seed": draw(st.integers(0, 2**40))}


@settings(max_examples=250)
@given(settings_to_play(), st.integers(0, 5000))
def test_both_engines_play_the_same_history(case, run):
    compiled, mesa = (played(*case[0], e, ROUNDS, run=run, **case[1]) for e in ("compiled", "mesa"))
    assert np.array_equal(compiled.actions, mesa.actions)
    for name in ("rewards", "losses", "ages", "regret", "own_means"):
        assert np.array_equal(getattr(compiled, name), getattr(mesa, name)), name
    assert set(compiled.to_networkx().edges) == set(mesa.to_networkx().edges)


@settings(max_examples=12)
@given(rewirings(), st.sampled_from([0, 2]), st.fixed_dictionaries({}, optional=LIVES))
def test_both_engines_play_the_same_worlds(rewiring, watch, lives):
    condition = {
        "name": "a",
        "policy": differing(sb.TargetUCB()),
        "network": net("random-out", 7, watch=watch),
        "group": [sb.Group("others", sb.AlphaOptimal(0.6), count=2)],
        "traits": {"charm": sb.Draw("uniform")},
        "rewiring": rewiring,
        **lives,
    }
    events = {"drift": 0.05, "new_arm": sb.NewArm(0.9, 10, count=1)}
    bandit = sb.Beta(arms=3, tastes=sb.Tastes(0.1 * len(lives)), **events)
    scenario = {"rounds": ROUNDS, "bandit": bandit, "condition": [condition]}
    compiled, mesa = (
        sb.worlds(scenario, starts=2, worlds=3, engine=engine, workers=1).table("starts")
        for engine in ("compiled", "mesa")
    )
    pd.testing.assert_frame_equal(compiled, mesa, check_exact=True)


@pytest.mark.parametrize("policy", [sb.TargetUCB(), sb.PooledUCB()], ids=lambda policy: policy.kind)
def test_growth_agrees_across_tiles(policy):
    parts = net("alone", 140), sb.Bernoulli(arms=3), policy
    rewiring = sb.Rewiring(every=1, candidates="popular", moves="grow", most=3)
    compiled, mesa = (played(*parts, e, 25, rewiring=rewiring) for e in ("compiled", "mesa"))
    assert np.array_equal(compiled.actions, mesa.actions)
    assert set(compiled.to_networkx().edges) == set(mesa.to_networkx().edges)


def paid(run):
    return (run.rewards + run.losses).mean(axis=1) + run.means_by_round()[:, 0]


@settings(max_examples=25)
@given(settings_to_play())
def test_both_engines_give_the_same_tables_for_runs_side_by_side(case):
    compiled, mesa = (
        sb.simulate(
            *case[0], rounds=ROUNDS, runs=7, engine=engine, workers=1, measures=paid, **case[1]
        )
        for engine in ("compiled", "mesa")
    )
    pd.testing.assert_frame_equal(compiled.agents(), mesa.agents(), check_exact=True)
    for name in compiled._contents.tables:
        pd.testing.assert_frame_equal(compiled.table(name), mesa.table(name), check_exact=True)


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: policy.kind)
@pytest.mark.parametrize("network", [net("barabasi-albert", 140), net("clique", 131)], ids=str)
def test_every_policy_agrees_across_tiles(policy, network):
    bandit = sb.Bernoulli(arms=2 if policy.kind == "zollman" else 3)
    compiled, mesa = (played(network, bandit, policy, e, 15) for e in ("compiled", "mesa"))
    assert np.array_equal(compiled.actions, mesa.actions)


@pytest.mark.parametrize(
    ("policy", "drift", "sight"),
    [
        *((policy, 0, None) for policy in (sb.TargetUCB(), sb.PooledUCB(), sb.Conformist())),
        (differing(sb.TargetUCB()), 0.05, sb.Observation(0.5, 0.1, 2)),
    ],
)
@pytest.mark.parametrize("kind", ["barabasi-albert", "clique"])
def test_threads_over_agents_change_nothing(policy, drift, sight, kind, monkeypatch):
    monkeypatch.setattr(batch, "_AGENTS_PER_THREAD", 100)
    bandit = sb.Beta(arms=4, new_arm=sb.NewArm(0.9, 20, count=1), drift=drift)
    network, how = (
        net(kind, 300 if sight else 1000),
        {"rounds": 100, "runs": 1, "observation": sight},
    )
    one, three = (
        sb.simulate(network, bandit, policy, workers=workers, **how) for workers in (1, 3)
    )
    pd.testing.assert_frame_equal(one.agents(), three.agents(), check_exact=True)
    pd.testing.assert_frame_equal(one.curves(), three.curves(), check_exact=True)


@pytest.mark.parametrize("policy", [differing(sb.TargetUCB()), sb.PooledUCB()], ids=["own", "pool"])
@pytest.mark.parametrize("kind", ["barabasi-albert", "clique"])
def test_lives_agree_across_tiles_and_threads(policy, kind, monkeypatch):
    monkeypatch.setattr(batch, "_AGENTS_PER_THREAD", 50)
    bandit = sb.Beta(arms=3, drift=0.02, tastes=sb.Tastes(0.1))
    late = [sb.Group("late", count=9, arrives=5, leaves=25)]
    how = {"rounds": 30, "runs": 1, "activity": 0.7, "turnover": 0.03, "groups": late}
    mesa, *compiled = (
        sb.simulate(net(kind, 270), bandit, policy, engine=engine, workers=workers, **how)
        for engine, workers in (("mesa", 1), ("compiled", 1), ("compiled", 3))
    )
    for result in compiled:
        for table in (sb.Result.agents, sb.Result.curves, lambda each: each.table("ages")):
            pd.testing.assert_frame_equal(table(result), table(mesa), check_exact=True)


@pytest.mark.parametrize("sight", [None, sb.Observation(0.5, 0.1, 2)])
def test_contacts_agree_across_tiles_and_threads(sight, monkeypatch):
    monkeypatch.setattr(batch, "_AGENTS_PER_THREAD", 50)
    parts = contacts(random_contacts(270, 20, 9000)), sb.Bernoulli(arms=3), sb.Conformist()
    mesa, *compiled = (
        sb.simulate(*parts, rounds=20, runs=1, observation=sight, engine=engine, workers=workers)
        for engine, workers in (("mesa", 1), ("compiled", 1), ("compiled", 5))
    )
    for result in compiled:
        pd.testing.assert_frame_equal(result.agents(), mesa.agents(), check_exact=True)


PINNED = {
    "target-ucb on loop": "012201221222222222212121222222",
    "target-ucb on barabasi-albert": "012222120222221212212121212212",
    "target-ucb on watts-strogatz": "012221201212121212121212111212",
    "pooled-ucb on erdos-renyi": "012222221222201111111111111101",
    "thompson on alone": "012002222122221221122122222121",
    "conformist on random-out": "220122222222222222222222222222",
}


@both_engines
@pytest.mark.parametrize("case", PINNED)
def test_seeded_histories_never_move(case, engine):
    kind, network = case.split(" on ")
    history = played(
        net(network, 6), sb.Bernoulli(arms=3), sb.Policy.kinds()[kind](), engine, 30, seed=7
    )
    assert "".join(map(str, history.actions[:, 4])) == PINNED[case]


@both_engines
def test_the_watcher_follows_and_the_watched_does_not(engine):
    graph = nx.DiGraph([("fan", "idol")])
    history = played(graph, TWO_ARMS, sb.TargetUCB(), engine, 300)
    alone = played(net("alone", 2), TWO_ARMS, sb.UCB(), engine, 300)
    assert np.array_equal(history.actions[:, 1], alone.actions[:, 1])
    assert not np.array_equal(history.actions[:, 0], alone.actions[:, 0])


@both_engines
def test_weights_count_only_when_asked_for(engine):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", 0.1), ("a", "c", 0.1), ("a", "d", 0.5)])
    crowd = [
        sb.Group("two", sb.Stubborn(0), nodes=["b", "c"]),
        sb.Group("one", sb.Stubborn(1), nodes=["d"]),
    ]
    for weight, followed in ((None, 0), ("weight", 1)):
        history = played(graph, TWO_ARMS, sb.GreedyFollower(), engine, groups=crowd, weight=weight)
        assert set(history.actions[1:, 0]) == {followed}


def test_both_engines_agree_on_what_files_hold(here):
    write("ties.csv", "ego,alter,rating\na,b,2\nb,c,1\nc,a,-1\na,c,5\n")
    write("nodes.csv", "id,role\na,pupil\nb,pupil\nc,teacher\nd,pupil\n")
    write("plays.csv", "n,key\n" + "".join(f"{2 * t},{'LR'[t % 3 > 0]}\n" for t in range(ROUNDS)))
    options = {"nodes": "nodes.csv", "tie": 3, "weight": 3, "directed": True}
    network = {"kind": "file", "path": "ties.csv", **options}
    script = sb.Replay("plays.csv", columns="round=n,arm=key")
    groups = [sb.Group("teachers", script, where={"role": "teacher"})]
    compiled, mesa = (
        played(network, sb.Bernoulli([0.6, 0.4]), sb.TargetUCB(), engine, ROUNDS, groups=groups)
        for engine in ("compiled", "mesa")
    )
    assert np.array_equal(compiled.actions, mesa.actions)
    assert compiled.actions[:4, 2].tolist() == [0, 1, 1, 0]
