"""Agents who differ."""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import socialbandits as sb
from tests.helpers import TWO_ARMS, both_engines, net, played, write

UNIFORM = {"draw": "uniform"}


def people(**attributes):
    graph = nx.path_graph(3)
    for name, values in attributes.items():
        nx.set_node_attributes(graph, {k: v for k, v in enumerate(values) if v is not None}, name)
    return graph


def drawn(draw, agents=4000):
    traits = {"x": draw}
    return played(net("alone", agents), TWO_ARMS, sb.UCB(), rounds=1, traits=traits).traits["x"]


def test_an_alpha_optimal_agents_regret_follows_its_own_alpha():
    policy = sb.AlphaOptimal(UNIFORM)
    agents = sb.simulate(net("alone", 50), TWO_ARMS, policy, rounds=2000, runs=8).agents()
    misses, alpha = agents["regret"] / 0.2, agents["alpha"]
    z = (misses - 2000 * (1 - alpha)) / np.sqrt(2000 * alpha * (1 - alpha))
    assert alpha.nunique() == 400
    assert stats.kstest(z, "norm").pvalue > 0.01


@pytest.mark.parametrize(
    ("draw", "undo", "law"),
    [
        (sb.Draw("uniform", low=-2, high=3), None, stats.uniform(-2, 5)),
        (sb.Draw("normal", mean=5, sd=2), None, stats.norm(5, 2)),
        (sb.Draw("normal", sd=0.5, link="exp"), np.log, stats.norm(0, 0.5)),
        (sb.Draw("student", mean=1, sd=2, df=2), None, stats.t(2, 1, 2)),
        (sb.Draw("student", link="logistic"), special.logit, stats.t(14)),
    ],
)
def test_draws_fit_their_distributions(draw, undo, law):
    values = drawn(draw)
    assert stats.kstest(undo(values) if undo else values, law.cdf).pvalue > 0.01


def test_conditions_share_the_draws_of_one_name_and_names_are_independent():
    wide = {"a": {"draw": "normal"}, "alpha": {"draw": "uniform", "high": 10}}
    conditions = [
        {"name": "trait", "policy": "ucb", "traits": wide},
        {"name": "parameter", "policy": {"kind": "alpha-optimal", "alpha": UNIFORM}},
        {"name": "fixed", "policy": {"kind": "alpha-optimal", "alpha": 0.25}},
    ]
    agents = sb.run({"bandit": TWO_ARMS, "condition": conditions}, rounds=2, runs=2000).agents()
    trait, parameter, fixed = (rows for _, rows in agents.groupby("point"))
    assert np.allclose(trait["alpha"], 10 * parameter["alpha"])
    assert abs(trait["a"].corr(trait["alpha"])) < 0.07
    assert parameter["a"].isna().all()
    assert set(fixed["alpha"]) == {0.25}


def test_a_trait_moves_no_other_draw():
    plain, with_trait = (
        played(net("erdos-renyi", 6), TWO_ARMS, sb.TargetUCB(), traits=traits).actions
        for traits in ({}, {"x": UNIFORM})
    )
    assert np.array_equal(plain, with_trait)


@dataclass(frozen=True)
class Waiting(sb.Policy):
    wait: int = 0
    opening = False

    def __post_init__(self):
        if self.wait < 0:
            raise ValueError("wait is negative")

    def choose(self, t, side):
        return int(side) if t > self.wait else 0


@both_engines
def test_hooks_read_traits_by_name_and_parameters_from_self(engine):
    graph, policy = people(age=[1, 3, 2.0], club=["1", 1, 0]), Waiting({"attribute": "age"})
    traits = {"side": sb.Draw(attribute="club")}
    history = played(graph, TWO_ARMS, policy, engine, 4, traits=traits)
    assert history.actions.T.tolist() == [[0, 1, 1, 1], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert history.to_networkx().nodes[1]["wait"] == 3


def test_a_groups_attribute_is_needed_only_of_its_members():
    group = sb.Group("guides", sb.AlphaOptimal(sb.Draw(attribute="skill")), nodes=[0])
    graph = people(skill=[1, None, "none"])
    agents = sb.simulate(graph, TWO_ARMS, sb.UCB(), groups=[group], rounds=9, runs=1).agents()
    assert agents["regret"][0] == 0
    assert agents["alpha"].isna().tolist() == [False, True, True]


@dataclass(frozen=True)
class Derived(sb.Policy):
    x: float = 0.0
    arm_: int = field(default=0, init=False)

    def __post_init__(self):
        object.__setattr__(self, "arm_", int(self.x > 0.5))

    opening = False

    def choose(self):
        return self.arm_


def test_what_is_worked_out_from_a_drawn_parameter_is_each_agents_own():
    with pytest.warns(sb.Notice, match="work it out inside the hook"):
        result = sb.simulate(net("alone", 20), TWO_ARMS, Derived(UNIFORM), rounds=2, runs=1)
    agents = result.agents()
    assert agents["last_arm"].tolist() == (agents["x"] > 0.5).tolist()


def test_attributes_are_saved_so_that_runs_play_again(here, without_figures):
    policy = sb.AlphaOptimal(sb.Draw(attribute="skill"))
    graph = people(skill=[np.float32(0.5), 0, 1])
    sb.simulate(graph, TWO_ARMS, policy, rounds=20, runs=2, traits={"x": UNIFORM}).save("out")
    assert sb.load("out").history(run=1).traits["alpha"].tolist() == [0.5, 0, 1]


def test_attributes_come_from_a_table_of_nodes(here):
    write("ties.csv", "source,target\na,b\n"), write("nodes.csv", "id;skill\nb;0,25\na;1\n")
    network = {"kind": "file", "path": "ties.csv", "nodes": "nodes.csv"}
    policy = sb.AlphaOptimal({"attribute": "skill"})
    assert played(network, TWO_ARMS, policy).traits["alpha"].tolist() == [1, 0.25]


@pytest.mark.parametrize("table", ["id;age;x\na;1.200;0,5\nb;3;1\n", "id;age\na;1.200\nb;3,5\n"])
def test_an_attribute_that_may_have_a_thousands_mark_is_refused(here, table):
    write("ties.csv", "source,target\na,b\n"), write("nodes.csv", table)
    network = {"kind": "file", "path": "ties.csv", "nodes": "nodes.csv"}
    with pytest.raises(sb.InputError, match=r'age = "1\.200"; .* no thousands marks'):
        played(network, TWO_ARMS, sb.UCB({"attribute": "age"}))


def test_the_keys_of_a_draw_can_be_swept():
    policy = {"kind": "alpha-optimal", "alpha": UNIFORM}
    condition = {"name": "a", "policy": policy, "traits": {"x": UNIFORM}}
    sweep = {"policy.alpha.low": [0, 1], "traits.x": [2, {"draw": "uniform", "low": 1}]}
    result = sb.run({"bandit": TWO_ARMS, "condition": [condition], "sweep": sweep}, runs=1)
    agents = result.agents()
    assert (agents["alpha"] == 1).tolist() == [False, False, True, True]
    assert agents["x"].tolist() == [2, 1, 2, 1]


def test_a_learner_draws_as_that_agent_of_that_run_does():
    policy = sb.EpsilonGreedy(UNIFORM)
    history = played(net("alone", 3), TWO_ARMS, policy, "mesa", 60, seed=4, run=2)
    learner = sb.Learner(policy, 2, seed=4, run=2, agent=1)
    for arm, reward in zip(history.actions[:, 1], history.rewards[:, 1], strict=True):
        learner = sb.Learner.from_json(learner.to_json())
        assert learner.choose() == arm
        learner.update(int(arm), reward)


def test_a_subclass_gets_the_same_traits_or_is_refused():
    class Forgetful(sb.SocialBanditModel):
        def __init__(self, *parts, traits, **options):
            super().__init__(*parts, **options)

    parts, how = (None, TWO_ARMS, sb.UCB()), {"rounds": 3, "runs": 2, "traits": {"x": UNIFORM}}
    on_mesa = sb.simulate(*parts, **how, agent_class=sb.BanditAgent)
    pd.testing.assert_frame_equal(on_mesa.agents(), sb.simulate(*parts, **how).agents())
    with pytest.raises(sb.InputError, match="pass policy and traits on unchanged"):
        sb.simulate(*parts, **how, model_class=Forgetful)


AGE = {"attribute": "age"}


@pytest.mark.parametrize(
    ("policy", "traits", "message"),
    [
        (lambda: sb.UCB({"draw": "normal", "sd": -1}), {}, r"policy.c: draw.sd is -1"),
        (lambda: sb.UCB({"draw": "normal", "mean": 9}), {}, "policy.c can be from -inf to inf"),
        (lambda: sb.AlphaOptimal({"draw": "uniform", "high": 1.1}), {}, "from 0 to 1.1 .* narrow"),
        (lambda: sb.AlphaOptimal({"draw": "normal", "link": "exp"}), {}, "from 0 to inf"),
        (lambda: sb.AlphaOptimal(AGE), {}, 'from 20 to 40 by the attribute "age"'),
        (lambda: sb.UCB({"attribute": "aeg"}), {}, 'node attribute "aeg"; did you mean "age"'),
        (lambda: sb.UCB({"attribute": "gap"}), {}, 'policy.c: node "1" has no "gap"'),
        (lambda: sb.UCB({"draw": "uniform", "sd": 1}), {}, "a uniform draw takes no sd"),
        (lambda: sb.UCB({"draw": "uniform", "low": 2}), {}, "above draw.high"),
        (lambda: sb.Stubborn(AGE), {}, "policy.arm is"),
        (lambda: Waiting(UNIFORM), {"side": 1}, "policy.wait: it takes whole numbers"),
        (lambda: Waiting({"attribute": "debt"}), {"side": 1}, r"range \(wait is negative\)"),
        (Waiting, {}, 'unknown input "side".*declared in traits'),
        (sb.UCB, {"x": {"attribute": "job"}}, 'traits.x: node "0" has job = "cook"'),
        (sb.UCB, {"regret": UNIFORM}, "already a column"),
        (sb.UCB, {"c": UNIFORM}, "would not set the parameter"),
        (sb.UCB, {"x": "uniform"}, "is not a draw"),
    ],
)
def test_bad_draws_are_refused_before_any_work(policy, traits, message):
    graph = people(age=[20, 30, 40], gap=[1, None, 1], job=["cook"] * 3, debt=[-1, 0, 1])
    with pytest.raises(sb.InputError, match=message):
        sb.simulate(graph, TWO_ARMS, policy(), traits=traits, rounds=10**8, runs=1)


@dataclass(frozen=True)
class Ordered(sb.Policy):
    low: float = 0.0
    high: float = 9.0

    def __post_init__(self):
        if self.low > self.high:
            raise ValueError("low is above high")
        object.__setattr__(self, "low", max(self.low, 0.0))

    def score(self, mean):
        return mean


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Ordered(sb.Draw("uniform", low=-0.001)), "changes its drawn low"),
        (Ordered(UNIFORM, sb.Draw("uniform", low=0.1, high=1.1)), "refused an agent's low = 0."),
    ],
)
def test_a_users_own_checks_are_made_for_every_agent(policy, message):
    with pytest.raises(sb.InputError, match=message):
        sb.simulate(net("alone", 20), TWO_ARMS, policy, engine="mesa")


def test_a_subclass_that_replaces_a_drawn_policy_is_noticed():
    class Contrary(sb.BanditAgent):
        def choose(self):
            self.policy = sb.UCB(50)
            super().choose()

    result = sb.simulate(None, TWO_ARMS, sb.UCB(UNIFORM), rounds=1, runs=1, agent_class=Contrary)
    assert "shows the c that was drawn" in result.notices[-1]
