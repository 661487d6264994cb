"""What a subclass does through a public name takes effect, in the results too, or is refused."""

import warnings

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from tests.helpers import TWO_ARMS, net, played, whole

LOOP, SURE = nx.cycle_graph(10), sb.Bernoulli([1, 0])


def stepped(model, rounds):
    for _ in range(rounds):
        model.step()
    return model


def doing(after, deed):
    """A model class that does something once so many rounds have been played."""

    class Doing(sb.SocialBanditModel):
        def step(self):
            if self.round == after:
                deed(self, *self.agents)
            super().step()

    return Doing


def study(policy, bandit=TWO_ARMS, network=LOOP, rounds=20, runs=2, **options):
    return sb.simulate(network, bandit, policy, rounds=rounds, runs=runs, workers=1, **options)


def all_watch_the_hub(model, hub, *others):
    hub.watch([])
    for other in others:
        other.watch([hub])


def test_arcs_changed_by_watch_are_measured_and_drawn():
    result = study(sb.TargetUCB(), model_class=doing(5, all_watch_the_hub))
    agents = result.agents().query("run == 0")
    assert agents["followers"].tolist() == [9] + [0] * 9
    assert agents["degree"].tolist() == [0] + [1] * 9
    row = whole(result).iloc[0]
    assert row[["gini", "centralisation", "watch_nobody"]].tolist() == pytest.approx([0.9, 1, 1])
    history = result.history(run=0)
    assert set(history.to_networkx().edges) == {(fan, 0) for fan in range(1, 10)}
    assert len(result.figures()["networks"].axes[0].collections[0].get_segments()) == 9
    with pytest.raises(sb.InputError, match="fixed graph"):
        history.target_quality()


def test_a_new_arm_is_traced_along_the_arcs_of_the_moment():
    bandit = sb.Bernoulli([0.0], new_arm=sb.NewArm(1.0, 8, nodes=[0], window=4))
    result = study(sb.TargetUCB(), bandit, model_class=doing(5, all_watch_the_hub))
    assert result.agents().query("label != '0'")["parent"].tolist() == ["0"] * 18


def test_an_assigned_policy_is_played_and_reported():
    def turn(model, first, *_):
        first.policy = sb.Stubborn("worst")

    result = study(sb.Stubborn(0), model_class=doing(5, turn))
    assert result.agents().query("run == 0")["regret"].tolist() == pytest.approx([3] + [0] * 9)
    assert whole(study(sb.UCB(), model_class=doing(5, turn)))["policy"].item() == "ucb + stubborn"


def test_a_policy_that_newly_sees_rewards_sees_them_all():
    model = stepped(sb.SocialBanditModel(nx.path_graph(2), TWO_ARMS, sb.UCB()), 30)
    first, second = model.agents
    first.policy = sb.PooledUCB()
    stepped(model, 5)
    assert first.mind.watched_wins == second.mind.wins
    assert sum(second.mind.wins) > 10


def test_assigned_means_move_rewards_regret_and_lock_in():
    def swap(model, *_):
        model.means = [0.0, 1.0]

    result = study(sb.Stubborn(0), SURE, model_class=doing(5, swap))
    assert result.curves()["regret"].tolist() == [0] * 5 + list(range(1, 16))
    history = result.history(run=1)
    assert history.rewards[:, 0].tolist() == [1] * 5 + [0] * 15
    assert history.means.tolist() == [0, 1]
    assert history.to_frame()["regret"].iloc[-1] == 15
    greedy = study(sb.EpsilonGreedy(0), SURE, model_class=doing(5, swap))
    assert whole(greedy)["locked_in"].item() == 1


def test_assigned_means_are_copied_and_a_scheduled_change_moves_only_its_arm():
    bandit = sb.Bernoulli([0.5, 0.5], changes=[sb.Change(3, arm=0, mean=0.25)])
    model = sb.SocialBanditModel(None, bandit, sb.Stubborn(0))
    model.means = [0.5, 1.0]
    with pytest.raises(TypeError):
        model.means[1] = 0.0
    assert [agent.regret for agent in stepped(model, 3).agents] == [0.5 + 0.5 + 0.75]


def test_another_bandit_takes_effect():
    def swap(model, *_):
        model.bandit = sb.Resampled(rewards=[[0.25], [0.75]])

    history = study(sb.Stubborn(0), SURE, model_class=doing(5, swap)).history(run=0)
    assert (history.rewards[-1, 0], history.regret[0]) == (0.25, 7.5)


def test_a_removed_agent_is_watched_no_more():
    model = stepped(sb.SocialBanditModel(nx.path_graph(3), TWO_ARMS, sb.TargetUCB()), 10)
    left, middle, right = model.agents
    left.remove()
    stepped(model, 10)
    assert middle.neighbours == (right,)
    assert (middle.mind.watched, middle.mind.degree) == (right.mind.plays, 1)
    assert list(model.graph.edges) == [(1, 2), (2, 1)]


def test_a_removed_agent_stops_losing_and_is_never_a_candidate():
    rewiring, leave = sb.Rewiring("random", 1, one_way=True), doing(5, lambda _, a, *__: a.remove())
    with pytest.warns(sb.Notice, match="agents were removed"):
        result = study(sb.Stubborn(1), SURE, model_class=leave, rewiring=rewiring, runs=20)
    gone = result.agents().query("label == '0'")
    assert gone[["regret", "followers", "degree"]].drop_duplicates().values.tolist() == [[5, 0, 0]]


class Blind(sb.BanditAgent):
    def observe(self):
        pass


class Logging(sb.BanditAgent):
    def observe(self):
        super().observe()
        self.seen = list(self.mind.watched_last)


def test_rewiring_shows_whole_counts_only_to_those_who_look():
    parts, rewiring = (net("random-out", 9), TWO_ARMS, sb.TargetUCB()), sb.Rewiring("random", 2)
    model = sb.SocialBanditModel(*parts, rewiring=rewiring, agent_class=Blind)
    before = set(model.graph.edges)
    assert set(stepped(model, 30).graph.edges) != before
    assert [agent.mind.watched for agent in model.agents] == [[0, 0]] * 9
    logged = sb.simulate(*parts, rounds=50, runs=1, rewiring=rewiring, agent_class=Logging)
    assert (logged.history().actions == played(*parts, rewiring=rewiring).actions).all()


@pytest.mark.parametrize("phase", ["choose", "learn", "observe"])
def test_watch_within_a_round_counts_each_play_once(phase):
    def then_watch(self):
        getattr(sb.BanditAgent, phase)(self)
        self.watch([list(self.model.agents)[(self.number + 1 + self.model.round % 3) % 10]])

    restless = type("Restless", (sb.BanditAgent,), {phase: then_watch})
    model = stepped(sb.SocialBanditModel(LOOP, TWO_ARMS, sb.PooledUCB(), agent_class=restless), 20)
    for agent in model.agents:
        theirs = agent.neighbours[0].mind
        assert (agent.mind.watched, agent.mind.watched_wins) == (theirs.plays, theirs.wins)


class Late(sb.BanditAgent):
    """Agent 0 sits out the first five rounds."""

    def choose(self):
        if self.number or self.model.round > 5:
            super().choose()

    def learn(self):
        if self.action >= 0:
            super().learn()


def test_someone_who_has_not_played_is_not_seen_and_loses_nothing():
    parts = nx.path_graph(2), SURE, sb.Stubborn(1)
    model = stepped(sb.SocialBanditModel(*parts, agent_class=Late), 8)
    assert [agent.mind.watched for agent in model.agents] == [[0, 8], [0, 3]]
    assert [agent.mind.t for agent in model.agents] == [9, 9]
    result = sb.simulate(*parts, rounds=8, runs=2, agent_class=Late)
    assert result.agents()["regret"].tolist() == [3, 8, 3, 8]
    assert result.history().actions[:, 0].tolist() == [-1] * 5 + [1] * 3


@pytest.mark.parametrize("look", [sb.BanditAgent.observe, lambda agent: agent.mind.observe([0, 0])])
def test_a_skipped_look_leaves_no_stale_sight(look):
    class Glancing(sb.BanditAgent):
        def observe(self):
            if self.model.round == 1:
                look(self)

    model = stepped(sb.SocialBanditModel(LOOP, SURE, sb.Stubborn(0), agent_class=Glancing), 2)
    mind = next(iter(model.agents)).mind
    assert (mind.watched, mind.watched_last) == ([2, 0], [0, 0])


class OwnStep(sb.SocialBanditModel):
    def step(self):
        self.agents.shuffle_do("choose")
        self.agents.do("learn")
        self.agents.do("observe")


class SelfCollecting(OwnStep):
    def step(self):
        for phase in ("choose", "learn", "observe"):
            self.agents.do(phase)
        self.datacollector.collect(self)


@pytest.mark.parametrize("model_class", [OwnStep, SelfCollecting])
def test_a_step_of_ones_own_plays_the_same_world(model_class):
    bandit = sb.Bernoulli(
        arms=3, changes=[sb.Change(30, arm=0, mean=0.9)], new_arm=sb.NewArm(0.8, 10, count=1)
    )
    parts, rewiring = (net("random-out", 8), bandit, sb.TargetUCB()), sb.Rewiring(every=3)
    own, usual = (
        sb.simulate(*parts, rounds=60, runs=3, rewiring=rewiring, model_class=each)
        for each in (model_class, None)
    )
    pd.testing.assert_frame_equal(own.agents(), usual.agents(), check_exact=True)
    pd.testing.assert_frame_equal(own.curves(), usual.curves(), check_exact=True)
    assert len(stepped(model_class(*parts), 7).datacollector.get_model_vars_dataframe()) == 7


class Phases:
    def step(self):
        for phase in ("choose", "learn", "observe"):
            self.agents.do(phase)


def test_a_step_may_come_from_a_mixin():
    class Mixed(Phases, sb.SocialBanditModel):
        pass

    class Calling(Phases, sb.SocialBanditModel):
        def step(self):
            super().step()

    for each in (Mixed, Calling):
        assert whole(study(sb.Stubborn(1), SURE, model_class=each))["regret"].item() == 20


def test_an_action_left_over_from_the_round_before_is_a_play():
    class Idle(sb.BanditAgent):
        def learn(self):
            if self.model.round == 1:
                super().learn()

    with pytest.warns(sb.Notice, match="still counts as a play"):
        assert whole(study(sb.Stubborn(1), SURE, agent_class=Idle))["regret"].item() == 20


def test_watch_in_place_of_observe_shows_whole_counts():
    class Sampling(sb.BanditAgent):
        def observe(self):
            self.watch([list(self.model.agents)[self.number - 1 - self.model.round % 3]])

    model = stepped(sb.SocialBanditModel(LOOP, TWO_ARMS, sb.TargetUCB(), agent_class=Sampling), 20)
    assert all(agent.mind.watched == agent.neighbours[0].mind.plays for agent in model.agents)


def test_a_subclasss_own_graph_is_the_one_reported():
    class Starry(sb.SocialBanditModel):
        def __init__(self, network, *args, **kwargs):
            super().__init__(nx.star_graph(9), *args, **kwargs)

    result = study(sb.TargetUCB(), model_class=Starry)
    assert whole(result)["centralisation"].item() == 1
    assert dict(result.history().to_networkx().in_degree)[0] == 9


def test_pooling_rewards_that_were_never_seen_is_refused():
    model = stepped(sb.SocialBanditModel(LOOP, TWO_ARMS, sb.UCB(), agent_class=Blind), 3)
    with pytest.raises(sb.InputError, match="missed plays"):
        next(iter(model.agents)).policy = sb.PooledUCB()


class Collecting(sb.SocialBanditModel):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.datacollector = mesa.DataCollector(
            {"twice": lambda model: 2 * model.round, "round": "round"},
            {"plays": lambda agent: agent.mind.plays[1], "peers": "neighbours"},
        )


def test_a_subclasss_datacollector_becomes_tables_that_are_saved(here, blank_figures):
    study(sb.Stubborn(1), rounds=3, model_class=Collecting).save("out")
    result = sb.load("out")
    assert result.table("model_vars")[["run", "round", "twice"]].values.tolist() == [
        [run, t, 2 * t] for run in (0, 1) for t in (1, 2, 3)
    ]
    rows = result.table("agent_vars").query("run == 1 and agent == '4'")
    assert rows[["round", "plays"]].values.tolist() == [[1, 1], [2, 2], [3, 3]]


def test_a_run_that_stops_plays_no_more():
    class Stopping(sb.SocialBanditModel):
        def step(self):
            super().step()
            self.running = self.round < 7

    with pytest.warns(sb.Notice, match="2 runs of 2 stopped early"):
        result = study(sb.Stubborn(1), SURE, model_class=Stopping)
    assert whole(result)[["regret", "rounds_played"]].values.tolist() == [[7, 7]]
    assert result.curves()["regret"].tolist() == [*range(1, 8), *[7] * 13]
    assert result.history().actions.shape == (7, 10)
    assert whole(study(sb.UCB(), model_class=Stopping))["locked_in"].isna().all()
    with pytest.raises(sb.InputError, match="adoption"):
        bandit = sb.Bernoulli([0.5], new_arm=sb.NewArm(0.9, 3, count=1))
        study(sb.UCB(), bandit, model_class=Stopping)


def test_a_subclass_is_not_said_to_see_nothing():
    assert whole(study(sb.UCB(), agent_class=Logging))["sees"].item().startswith("unknown")


def pull_both(model, agent, *_):
    for agent.action in (0, 1):
        model.pull(agent)


def two_rounds_at_once(model, *_):
    for phase in ("choose", "learn", "choose"):
        model.agents.do(phase)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        (lambda model, *_: setattr(model, "means", [0.5]), "give 2 means"),
        (lambda model, *_: setattr(model, "means", [0.5, 1.5]), r"in \[0, 1\]"),
        (lambda model, *_: setattr(model, "round", model.round + 1), "cannot be set"),
        (lambda model, *_: setattr(model, "bandit", sb.Bernoulli(arms=3)), "as many arms"),
        (lambda model, a, *_: setattr(a, "policy", sb.Stubborn(2)), "arms are 0 to 1"),
        (lambda model, a, *_: setattr(a, "policy", "ucb"), "give one such as"),
        (lambda model, a, *_: setattr(a, "regret", -1.0), "changed its regret"),
        (lambda model, a, *_: setattr(a, "group", "mine"), "number, label or group"),
        (lambda model, a, b, *_: a.watch([b], [-1]), "not negative"),
        (lambda model, a, b, *_: a.watch([b], [1, 2]), "one weight for each"),
        (lambda model, a, *_: a.watch([1]), "agents who are in this model"),
        (lambda model, a, b, *_: (b.remove(), a.watch([b])), "agents who are in this model"),
        (lambda model, a, *_: sb.BanditAgent(model, 10, "x", "rest", a.policy), "none can be"),
        (lambda model, *_: model.grid.add_connection(model.grid[0], model.grid[5]), "agent.watch"),
        (lambda model, a, b, *_: a.watch(b), "a list of agents"),
        (lambda model, a, *_: model.agents.remove(a), r"without agent\.remove"),
        (pull_both, "has one play"),
        (two_rounds_at_once, "chose again"),
        (lambda model, *_: setattr(model, "rewiring", sb.Rewiring()), "cannot be set"),
    ],
)
def test_what_cannot_take_effect_is_refused(deed, message):
    with pytest.raises(sb.InputError, match=message):
        study(sb.UCB(), model_class=doing(5, deed))


def test_weights_under_rewiring_are_refused():
    weigh = doing(5, lambda _, first, second, *__: first.watch([second], [0.5]))
    with pytest.raises(sb.InputError, match="rewire without weights"):
        study(sb.UCB(), model_class=weigh, rewiring=sb.Rewiring(every=1, one_way=True))


def test_means_that_recorded_rewards_would_ignore_are_refused():
    model = sb.SocialBanditModel(None, sb.Resampled(rewards=[[0.5], [1]]), sb.UCB())
    with pytest.raises(sb.InputError, match="recorded rewards do not follow"):
        model.means = [1, 0]


def test_overriding_what_must_be_assigned_is_refused():
    with pytest.raises(sb.InputError, match=r"assign self\.policy"):
        type("Fixed", (sb.BanditAgent,), {"policy": sb.UCB()})
    with pytest.raises(sb.InputError, match="overrides watch"):
        type("Picky", (sb.BanditAgent,), {"watch": lambda *_: None})
    with pytest.raises(sb.InputError, match="overrides regret"):
        type("Content", (sb.BanditAgent,), {"regret": 0.0})


def test_a_parents_step_may_leave_the_round_to_its_child():
    class Turning(sb.SocialBanditModel):
        def step(self):
            if self.round == 2:
                self.means = [0, 1]

    class Playing(Turning):
        def step(self):
            super().step()
            for stage in ("choose", "learn", "observe"):
                self.agents.do(stage)

    model = stepped(Playing(LOOP, SURE, sb.Stubborn(0)), 5)
    assert {agent.regret for agent in model.agents} == {3}


AGENTS, ARMS, ROUNDS = 6, 3, 24
numbers = st.integers(0, AGENTS - 1)
policies = [sb.TargetUCB(), sb.Conformist(), sb.PooledUCB(), sb.Thompson(), sb.Stubborn("worst")]
deeds = st.one_of(
    st.tuples(st.just("watch"), numbers, st.lists(numbers, unique=True, max_size=4)),
    st.tuples(st.just("policy"), numbers, st.sampled_from(policies)),
    st.tuples(st.just("means"), numbers, st.lists(st.floats(0, 1), min_size=ARMS, max_size=ARMS)),
    st.tuples(st.just("remove"), numbers, st.none()),
)


@settings(max_examples=60)
@given(st.dictionaries(st.integers(0, ROUNDS - 1), st.lists(deeds, max_size=3)), st.integers(0, 99))
def test_results_match_a_subclasss_own_tally_whatever_it_does(script, seed):
    tallies = []

    class Meddling(sb.SocialBanditModel):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self.here, self.now = dict(enumerate(self.agents)), [0.2, 0.5, 0.8]
            self.arcs = {(u, (u + step) % AGENTS) for u in range(AGENTS) for step in (1, -1)}
            self.lost = np.zeros((ROUNDS, AGENTS))
            self.played = np.zeros((AGENTS, ARMS))
            tallies.append(self)

        def do(self, deed, who, what):
            if deed == "means":
                self.means = self.now = what
            elif who in self.here and deed == "policy":
                self.here[who].policy = what
            elif who in self.here and deed == "watch":
                others = [other for other in what if other in self.here and other != who]
                self.here[who].watch([self.here[other] for other in others])
                self.arcs = {arc for arc in self.arcs if arc[0] != who} | {(who, o) for o in others}
            elif who in self.here:
                self.here.pop(who).remove()
                self.arcs = {arc for arc in self.arcs if who not in arc}

        def step(self):
            for deed in script.get(self.round, ()):
                self.do(*deed)
            super().step()
            for number, agent in self.here.items():
                self.lost[self.round - 1, number] = max(self.now) - self.now[agent.action]
                self.played[number, agent.action] += 1
                if agent.policy == sb.Stubborn("worst"):
                    assert self.now[agent.action] == min(self.now)
            for number, agent in self.here.items():
                watched = [other for watcher, other in self.arcs if watcher == number]
                assert agent.mind.watched == self.played[watched].sum(axis=0).tolist()

    with warnings.catch_warnings(action="ignore", category=sb.Notice):
        result = sb.simulate(
            *(net("loop", AGENTS), sb.Bernoulli([0.2, 0.5, 0.8]), sb.TargetUCB()),
            **{"rounds": ROUNDS, "runs": 2, "seed": seed, "workers": 1, "model_class": Meddling},
        )
    lost, agents = np.array([model.lost for model in tallies]), result.agents()
    assert agents["regret"].tolist() == pytest.approx(lost.sum(axis=1).ravel())
    assert result.runs()["regret"].tolist() == pytest.approx(lost.sum(axis=1).mean(axis=1))
    assert result.curves()["regret"].tolist() == pytest.approx(
        lost.mean(axis=(0, 2)).cumsum(), abs=1e-9
    )
    followers = [sum(v == a for _, v in model.arcs) for model in tallies for a in range(AGENTS)]
    assert agents["followers"].tolist() == followers


def test_a_reward_that_a_subclass_does_not_keep_is_refused():
    class Careless(sb.BanditAgent):
        def learn(self):
            self.mind.update(self.action, self.model.pull(self))

    with pytest.raises(sb.InputError, match="did not keep what it was paid"):
        study(sb.PooledUCB(), sb.Beta([0.6, 0.4]), agent_class=Careless)
