"""Seeded histories and saved learners, as they were first released. They never move."""

import hashlib
import json
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from socialbandits.migrations.rules import as_it_was_played
from socialbandits.study.history import History
from socialbandits.world.regret import gaps_of, regret_of
from tests.helpers import ROOT, both_engines, condition_of, net

FIXTURES = ROOT / "tests/fixtures"
ROUNDS = 150
SCRIPTED = [sb.AlphaOptimal(0.6), sb.Stubborn("worst"), sb.Replay(actions=[0, 2, 1] * 50)]
STATING = (sb.QLearner, sb.Chance, sb.FittedToyokawa)
LATER = (sb.Toyokawa, sb.Zollman, *STATING)
LEARNERS = [
    each() for each in sb.Policy.kinds().values() if not each.scripted and each not in LATER
]
WATCHERS = [policy for policy in LEARNERS if policy.sees() == ["actions"]]
BANDITS = {
    "bernoulli": sb.Bernoulli(arms=4),
    "beta": sb.Beta([0.6, 0.5, 0.3], concentration=3),
    "resampled": sb.Resampled(rewards=[[0.1, 0.9, 0.7], [0.5, 0.55], [0.0, 0.3, 1.0]]),
    "changing": sb.Bernoulli(
        arms=3, changes=[sb.Change(70, arm=0, mean=0.95)], new_arm=sb.NewArm(0.8, 30, count=1)
    ),
}
WEIGHTS = {
    "whole": [1, 2, 7],
    "decimal": [0.1, 0.2, 0.3, 1.001],
    "endless": [1 / 3, 1, 2, 2**0.5],
    "huge": [1e9, 3e9],
}


def weighted(weights, kind):
    graph = kind(nx.circulant_graph(9, [1, 3]))
    for place, edge in enumerate(sorted(graph.edges)):
        graph.edges[edge]["weight"] = weights[place % len(weights)]
    return graph


def cases():
    hubs = net("barabasi-albert", 8, m=2)
    for policy in [*LEARNERS, *SCRIPTED]:
        for name, bandit in BANDITS.items():
            yield f"{policy.kind}, {name} arms", ((hubs, bandit, policy), {})
    for policy in WATCHERS:
        for name, weights in WEIGHTS.items():
            for kind in (nx.Graph, nx.DiGraph):
                parts = weighted(weights, kind), BANDITS["bernoulli"], policy
                yield f"{policy.kind}, {name} weights, {kind.__name__}", (parts, {"weight": True})
    for rule in ("agreement", "random", "reward"):
        for candidates in ("anyone", "friends-of-friends"):
            for policy in (sb.TargetUCB(), sb.PooledUCB()):
                parts = net("random-out", 9, watch=2), BANDITS["changing"], policy
                rewiring = {"rewiring": sb.Rewiring(rule, 4, candidates)}
                yield f"{policy.kind}, {rule} among {candidates}", (parts, rewiring)
    student = sb.Draw("student", link="logistic")
    yield "toyokawa, gaussian arms", ((hubs, sb.Gaussian([3, -1, 2.5]), sb.Toyokawa(student)), {})
    yield "zollman", ((net("wheel", 5), sb.Binomial([0.5, 0.501], trials=1000), sb.Zollman()), {})
    softened = [sb.Policy.of_kind(f"soft-{kind}") for kind in ("target-ucb", "epsilon-greedy")]
    for owner in (*STATING, *softened):
        yield f"{owner.kind}, changing arms", ((hubs, BANDITS["changing"], owner()), {})
    dealt = sb.Draw("among", values=[0.1, 0.5, 0.9])
    bounded = sb.Draw("normal", link="logistic", low=1, high=9)
    yield "a population", ((hubs, BANDITS["beta"], sb.QLearner(dealt, bounded)), {})
    wandering = sb.Binomial(arms=3, trials=5, drift=0.05, redraw=0.02)
    sight = {"observation": sb.Observation(0.5, 0.1, 3)}
    for network in (net("lattice", 9), net("random-regular", 8), net("erdos-renyi", 8, edges=12)):
        yield f"wandering, {network['kind']}", ((network, wandering, sb.TargetUCB()), sight)
    for rule in ("agreement", "random", "popularity", {"kind": "trait", "name": "charm"}):
        for moves in ("swap", "grow"):
            rewiring = sb.Rewiring(rule, 4, "popular", moves=moves)
            parts = net("random-out", 9, watch=2), BANDITS["bernoulli"], sb.TargetUCB()
            options = {"rewiring": rewiring, "traits": {"charm": sb.Draw("uniform")}}
            yield f"recommended, {rewiring.rule.kind}, {moves}", (parts, options)


CASES = dict(cases())


def from_counts(history, bandit):
    """The same sum as the regret, in the order in which it was pinned for means that change."""
    regret = 0.0
    for first, stop in pairwise([1, *bandit.change_rounds, ROUNDS + 1]):
        plays = np.eye(bandit.all_arms, dtype=int)[history.actions[first - 1 : stop - 1]].sum(0)
        regret += regret_of(
            plays, gaps_of(history.means_by_round()[first - 1], bandit.arms_in(first))
        )
    return regret


def digest(case, engine, as_stored=False):
    parts, options = CASES[case]
    condition = condition_of(*parts, ROUNDS, seed=11, **options)
    if as_stored:
        manifest = {"format_version": 2, "versions": {"socialbandits": "1.9.0"}}
        condition = as_it_was_played(condition, manifest)
    history = History(condition, 3, engine)
    regret = history.regret
    if (bandit := parts[1]).change_rounds:
        regret = from_counts(history, bandit)
        assert (abs(history.regret - regret) <= ROUNDS * np.spacing(regret)).all()
    text = json.dumps([history.actions.tolist(), history.rewards.tolist(), regret.tolist()])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def stored(name):
    return json.loads((FIXTURES / name).read_text("utf-8"))


@both_engines
@pytest.mark.parametrize("case", CASES)
def test_every_action_reward_and_regret_is_as_pinned(case, engine):
    """The second file has only those that shuffling, or valuing untried arms, has moved."""
    pinned, moved = stored("histories.json"), stored("histories-3.json")
    assert digest(case, engine) == moved.get(case, pinned[case])
    if case in moved:
        assert digest(case, engine, as_stored=True) == pinned[case]


def test_no_history_has_moved_where_all_means_are_drawn_alike():
    bandits = [CASES[case][0][1] for case in stored("histories-3.json")]
    assert all(bandit.means or bandit.changes for bandit in bandits)


def go_on(learner, rounds):
    """Plays against fixed rewards and sights, and returns the choices."""
    choices = []
    for t in range(rounds):
        choices.append(learner.choose())
        learner.update(choices[-1], (t % 3) / 2 if choices[-1] == "b" else t % 2)
        learner.observe(["abc"[t % 3], "b"], [1, 0.25])
    return "".join(choices)


@pytest.mark.parametrize("kind", [policy.kind for policy in [*LEARNERS, *SCRIPTED]])
@pytest.mark.parametrize("file", ["learners-1.json", "learners-2.json", "learners-3.json"])
def test_a_saved_learner_opens_whole_and_goes_on(file, kind):
    fixture = stored(file)[kind]
    learner = sb.Learner.from_json(json.dumps(fixture["saved"]))
    again = json.loads(learner.to_json()) | {"format_version": fixture["saved"]["format_version"]}
    assert {key: again[key] for key in fixture["saved"]} == fixture["saved"]
    assert go_on(learner, 40) == fixture["next_choices"]


def test_a_mind_has_an_attribute_for_each_input():
    class Curious(sb.Policy):
        slots, slots_per_arm = 1, 1

        def prepare(self, t):
            return t / 2

        def score(self, arm, true_mean, watched_wins):
            return float(arm == 1)

        def learn(self, memory, arm, reward):
            memory[1 + arm] += 2 * reward

    company = [sb.Group("others", sb.Stubborn(0), nodes=[1, 2])]
    model = sb.SocialBanditModel(nx.star_graph(2), sb.Bernoulli([1, 0]), Curious(), groups=company)
    for _ in range(5):
        model.step()
    mind = next(iter(model.agents)).mind
    assert (mind.plays, mind.wins, mind.mean) == ([1, 4], [1, 0], [1, 0])
    assert (mind.watched, mind.watched_last, mind.watched_wins) == ([10, 0], [2, 0], [10, 0])
    assert (list(mind.true_mean), list(mind.arm), mind.arms) == ([1, 0], [0, 1], 2)
    assert (mind.neighbours, mind.degree, mind.memory, mind.prepared) == (2, 2, [0, 2, 0], 2.5)
    assert (mind.t, mind.log_t) == (6, pytest.approx(1.7917595))
    assert mind.key == [3870290484378947405, 3399677286927959170]
