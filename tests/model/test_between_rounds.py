"""What a program does between two rounds either counts as it should, or is refused."""

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS

PARTS = nx.path_graph(3), TWO_ARMS, sb.Stubborn(0)


def test_means_that_are_changed_in_place_count_from_the_next_play():
    model, means = sb.SocialBanditModel(*PARTS), np.array([0.6, 0.4])
    model.means = means
    for _ in range(4):
        model.step()
        means[0] -= 0.15
    assert model.agents[0].regret == pytest.approx(0 + 0 + 0.1 + 0.25)


def test_a_choice_between_rounds_is_refused_and_starts_none():
    class ChoosesLate(sb.SocialBanditModel):
        def step(self):
            super().step()
            self.agents.do("choose")

    with pytest.raises(sb.InputError, match="chose between two rounds"):
        ChoosesLate(*PARTS).step()
    with pytest.raises(sb.InputError, match="chose between two rounds"):
        sb.simulate(*PARTS[:2], sb.TargetUCB(), runs=2, workers=1, model_class=ChoosesLate)
    model = sb.SocialBanditModel(*PARTS)
    model.step()
    with pytest.raises(sb.InputError, match=r"call agent\.mind\.preview"):
        model.agents[0].choose()
    assert model.round == 1
