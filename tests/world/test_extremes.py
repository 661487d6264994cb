"""A number is refused when it is given, or else it plays rightly."""

import sys
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, both_engines, net, played

LARGEST, LEAST = sys.float_info.max, 5e-324
BY_RATIOS = [sb.TargetUCB(), sb.GuardedTargetUCB(), sb.Conformist(), sb.GreedyFollower()]


def club(factor):
    graph = nx.karate_club_graph()
    for *_, data in graph.edges(data=True):
        data["weight"] *= factor
    return graph


@both_engines
@pytest.mark.parametrize("policy", BY_RATIOS, ids=lambda policy: policy.kind)
@pytest.mark.parametrize("factor", [1e307, 1e290, 1e-307])
def test_extreme_weights_play_as_their_ratios(engine, policy, factor):
    plain, extreme = (
        played(club(each), TWO_ARMS, policy, engine, 30, weight="weight") for each in (1, factor)
    )
    assert np.array_equal(extreme.actions, plain.actions)


@dataclass(frozen=True)
class InUnits(sb.Policy):
    def score(self, mean, watched):
        return mean + watched


@both_engines
@pytest.mark.parametrize("factor", [1e307, 1e-307])
def test_extreme_weights_are_refused_to_a_policy_that_needs_their_unit(engine, factor):
    with pytest.raises(sb.InputError, match="multiply all weights by one factor"):
        sb.simulate(club(factor), TWO_ARMS, InUnits(), weight="weight", engine=engine)


def test_nor_can_an_agent_with_extreme_weights_take_up_such_a_policy():
    model = sb.SocialBanditModel(club(1e307), TWO_ARMS, sb.TargetUCB(), weight="weight")
    with pytest.raises(sb.InputError, match="multiply all weights by one factor"):
        model.agents[0].policy = InUnits()


def test_a_c_that_would_overflow_is_refused_at_once():
    with pytest.raises(sb.InputError, match=r"c is 1e\+308; it should be less .* 1e\+280$"):
        sb.TargetUCB(1e308)


def real_parameters():
    parts = [sb.Beta([LEAST, 0.5, 1 - 1e-16]), sb.AlphaOptimal(0.5)]
    parts += [owner() for owner in sb.Policy.kinds().values() if not owner.scripted]
    for part in parts:
        for name in (field.name for field in part.parameters()):
            if isinstance(getattr(part, name), float):
                yield pytest.param(part, name, id=f"{part.kind}.{name}")


@pytest.mark.parametrize(("part", "name"), list(real_parameters()))
def test_every_accepted_parameter_keeps_scores_finite(part, name):
    accepted = 0
    for value in (LARGEST, 1e306, 1e280, 1e-280, LEAST, -1e306, -LARGEST):
        try:
            changed = replace(part, **{name: value})
        except sb.InputError:
            continue
        accepted += 1
        is_policy = isinstance(part, sb.Policy)
        parts = (TWO_ARMS, changed) if is_policy else (changed, sb.TargetUCB())
        model = sb.SocialBanditModel(net("star", 9), *parts)
        for _ in range(20):
            model.step()
        assert np.isfinite([agent.mind.preview().scores() for agent in model.agents]).all()
        histories = [played(net("star", 9), *parts, each, 20) for each in ("compiled", "mesa")]
        assert np.array_equal(*(history.actions for history in histories))
    assert accepted


def test_swaps_too_rare_to_happen_are_refused():
    with pytest.raises(sb.InputError, match="after the last round"):
        played(net("random-out", 5), TWO_ARMS, sb.UCB(), rewiring=sb.Rewiring(every=10**400))


def test_rewiring_with_no_edges_is_reported(here):
    study = (nx.empty_graph(4, nx.DiGraph), TWO_ARMS, sb.TargetUCB())
    result = sb.simulate(*study, rounds=12, runs=2, rewiring=sb.Rewiring("random"))
    result.save("out")
    assert result.summary()["regret"].equals(
        sb.simulate(*study, rounds=12, runs=2).summary()["regret"]
    )
    assert "Nobody watches anyone" in (here / "out/figures/followers.svg").read_text()
