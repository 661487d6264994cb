import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from socialbandits.study.simulation import plan
from tests.helpers import TWO_ARMS, played, whole

LOOP = nx.cycle_graph(5)


def stepped(model, rounds=40):
    for _ in range(rounds):
        model.step()
    return model


def collected(model):
    return model.datacollector.get_agent_vars_dataframe()["action"].unstack().to_numpy()


def test_the_model_plays_the_run_that_simulate_does_and_collects_it():
    model = stepped(sb.SocialBanditModel(LOOP, TWO_ARMS, sb.TargetUCB(), seed=3, run=17))
    history = played(LOOP, TWO_ARMS, sb.TargetUCB(), rounds=40, seed=3, run=17)
    assert np.array_equal(collected(model), history.actions)
    regret = model.datacollector.get_model_vars_dataframe()["regret"]
    assert regret.iloc[[0, 1, -1]].tolist() == pytest.approx([0, 0.2, history.regret.mean()])


def test_the_order_of_visiting_agents_changes_nothing():
    class Shuffled(sb.SocialBanditModel):
        def step(self):
            self.agents.shuffle(inplace=True)
            super().step()

    rewiring = sb.Rewiring(every=2, candidates="friends-of-friends", one_way=True)
    first, second = (
        stepped(kind(nx.cycle_graph(9), TWO_ARMS, sb.PooledUCB(), rewiring=rewiring))
        for kind in (sb.SocialBanditModel, Shuffled)
    )
    assert np.array_equal(collected(first), collected(second))


class Contrary(sb.BanditAgent):
    def choose(self):
        self.action = 1


def test_a_whole_study_runs_with_a_subclassed_agent_or_model():
    class ContraryModel(sb.SocialBanditModel):
        agent_class = Contrary

    for subclass in ({"agent_class": Contrary}, {"model_class": ContraryModel}):
        result = sb.simulate(LOOP, TWO_ARMS, sb.TargetUCB(), rounds=10, runs=3, **subclass)
        assert whole(result)["regret"].item() == pytest.approx(2)
        assert result.history(run=1).actions.all()


def test_mesa_runs_in_worker_processes_give_the_same_result(monkeypatch):

    class Local(sb.BanditAgent):
        pass

    monkeypatch.setattr(plan, "_WORTH_A_PROCESS", 0)
    options = {"rounds": 30, "runs": 4, "workers": 2}
    mesa = sb.simulate(LOOP, TWO_ARMS, sb.TargetUCB(), agent_class=Local, **options)
    assert mesa.summary().equals(sb.simulate(LOOP, TWO_ARMS, sb.TargetUCB(), **options).summary())


def test_the_compiled_engine_refuses_a_subclass():
    with pytest.raises(sb.InputError, match="Contrary is a Mesa class"):
        sb.simulate(LOOP, TWO_ARMS, sb.TargetUCB(), agent_class=Contrary, engine="compiled")


def test_an_agent_that_picks_no_real_arm_is_named():
    class Lost(sb.BanditAgent):
        def choose(self):
            self.action = -1

    with pytest.raises(sb.InputError, match=r'Lost "0" chose arm -1.* round 1'):
        sb.SocialBanditModel(LOOP, TWO_ARMS, sb.UCB(), agent_class=Lost).step()


def test_a_subclass_that_drops_the_run_is_caught():
    class Careless(sb.SocialBanditModel):
        def __init__(self, network, bandit, policy, **_):
            super().__init__(network, bandit, policy)

    with pytest.raises(sb.InputError, match="pass seed and run on"):
        sb.simulate(LOOP, TWO_ARMS, sb.UCB(), rounds=5, runs=2, model_class=Careless)


def test_a_new_neighbours_whole_count_is_seen():
    model = stepped(sb.SocialBanditModel(LOOP, TWO_ARMS, sb.TargetUCB()))
    watcher, _, stranger, *_ = model.agents
    watcher.watch([stranger])
    stepped(model, 3)
    assert watcher.mind.watched == stranger.mind.plays
    assert list(model.graph.successors(0)) == [2]
