"""The model keeps Mesa's conventions, on whichever version is installed."""

import copy
import inspect
import pickle

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import socialbandits as sb
from tests.helpers import TWO_ARMS, net

LOOP = nx.cycle_graph(5)
PARTS = LOOP, sb.Bernoulli(arms=3), sb.TargetUCB()
PARAMETERS = {"network": [LOOP], "bandit": PARTS[1], "policy": PARTS[2]}
TAKES_RNG = "rng" in inspect.signature(mesa.batch_run).parameters


def actions(model, rounds=30):
    played = []
    for _ in range(rounds):
        model.step()
        played.append(model.agents.get("action"))
    return played


def test_rng_is_seed_and_none_is_fresh_and_omitted_is_zero():
    def play(**seed):
        return actions(sb.SocialBanditModel(*PARTS, **seed))

    assert play() == play(seed=0) == play(seed=0, rng=None) != play(seed=5) == play(rng=5)
    assert play(rng=np.random.default_rng(1)) == play(rng=np.random.default_rng(1)) != play()
    for name in ("seed", "rng"):
        first, second = (sb.SocialBanditModel(*PARTS, **{name: None}) for _ in range(2))
        assert first.seed != second.seed
        assert actions(first) == play(seed=first.seed)
    with pytest.raises(sb.InputError, match="give only one"):
        play(seed=1, rng=2)


def test_batch_run_gives_the_runs_of_simulate_with_both_regrets():
    seed = {"rng": [0]} if TAKES_RNG else {}
    rows = mesa.batch_run(
        sb.SocialBanditModel, PARAMETERS | {"run": range(3)}, max_steps=40, **seed
    )
    table, result = pd.DataFrame(rows), sb.simulate(*PARTS, rounds=40, runs=3)
    assert table["regret"].tolist() == pytest.approx(result.agents()["regret"].tolist())
    assert table["mean_regret"][::5].tolist() == pytest.approx(result.runs()["regret"].tolist())


def test_batch_run_reports_the_round_in_which_a_model_stops():
    class Stopping(sb.SocialBanditModel):
        def step(self):
            super().step()
            self.running = self.round < 7

    parts = {"network": [LOOP], "bandit": sb.Bernoulli([1, 0]), "policy": sb.Stubborn(1)}
    row = mesa.batch_run(Stopping, parts, max_steps=50)[0]
    assert (row["Step"], row["regret"], row["mean_regret"]) == (7, 7, 7)


def test_batch_runs_iterations_differ():
    rows = mesa.batch_run(sb.SocialBanditModel, PARAMETERS, iterations=3, max_steps=20)
    assert len({row["mean_regret"] for row in rows}) == 3


class Habitual(sb.BanditAgent):
    def choose(self):
        if self.reward == 0:
            super().choose()


class OwnStep(sb.SocialBanditModel):
    agent_class = Habitual

    def step(self):
        for phase in ("choose", "learn", "observe"):
            self.agents.do(phase)


@pytest.mark.parametrize("model_class", [sb.SocialBanditModel, OwnStep])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_of_a_large_model_goes_on_alone_as_the_model_would(clone, model_class):
    rewiring = sb.Rewiring(every=2, one_way=True)
    model = model_class(net("loop", 1500), TWO_ARMS, sb.Conformist(), rewiring=rewiring)
    actions(model, 3)
    assert len(model.grid.agents) == 1500
    twin = clone(model)
    ahead = actions(twin, 4)
    assert (model.round, twin.round) == (3, 7)
    assert actions(model, 4) == ahead
    assert all(set(a.cell.neighborhood.agents) == set(a.neighbours) for a in twin.agents)
    tables = (each.datacollector.get_agent_vars_dataframe() for each in (model, twin))
    pd.testing.assert_frame_equal(*tables)


def test_mesa_draws_the_network_and_its_space_follows_the_arcs():
    pytest.importorskip("solara")
    from mesa.visualization import SpaceRenderer
    from mesa.visualization.components import AgentPortrayalStyle
    from mesa.visualization.mpl_space_drawing import draw_space

    model = sb.SocialBanditModel(nx.path_graph("abcd"), TWO_ARMS, sb.TargetUCB())
    renderer = SpaceRenderer(model)
    a, b, c, d = model.agents
    assert set(a.cell.get_neighborhood(2).agents) == {b, c}
    b.watch([d])
    c.remove()
    assert set(a.cell.get_neighborhood(2).agents) == {b, d}
    assert set(model.grid.G.edges) == {(0, 1), (1, 3)}
    ax = draw_space(model.grid, lambda _: AgentPortrayalStyle(), ax=Figure().subplots())
    assert len(ax.collections[0].get_offsets()) == 3
    assert len(renderer.draw_structure().collections[-1].get_segments()) == 2
