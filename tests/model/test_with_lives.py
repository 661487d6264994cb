"""The Mesa model, and subclasses of it, where agents rest, come and go."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb

PARTS = nx.cycle_graph(6), sb.Bernoulli(arms=3, tastes=sb.Tastes(0.1)), sb.TargetUCB()
LIVES = {"activity": 0.6, "turnover": 0.1, "groups": [sb.Group("late", nodes=[0], arrives=5)]}


def actions(model, rounds):
    rows = []
    for _ in range(rounds):
        model.step()
        rows.append([agent.action for agent in sorted(model.agents, key=lambda x: x.number)])
    return rows


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_as_the_study_does(clone):
    how = LIVES | {"observation": sb.Observation(0.8, delay=9)}
    model = sb.SocialBanditModel(*PARTS, **how)
    played = actions(model, 7) + actions(clone(model), 23)
    assert played == sb.simulate(*PARTS, rounds=30, runs=1, **how).history().actions.tolist()


def test_a_newcomer_is_a_new_agent_who_is_called_only_when_it_is_due():
    class Counting(sb.BanditAgent):
        choices = sightings = 0

        def choose(self):
            self.choices += 1
            super().choose()

        def observe(self):
            self.sightings += 1
            super().observe()

    model = sb.SocialBanditModel(*PARTS, agent_class=Counting, **LIVES)
    actions(model, 30)
    ages = sb.simulate(*PARTS, rounds=30, runs=1, **LIVES).history().ages[-1]
    assert (len(model.agents), ages.min() < 20) == (6, True)
    for agent in model.agents:
        assert (agent.choices, agent.sightings) == (sum(agent.mind.plays), ages[agent.number])


def test_a_subclass_with_its_own_step_gives_the_compiled_results():
    class Shuffling(sb.SocialBanditModel):
        def step(self):
            for phase in ("choose", "learn", "observe"):
                self.agents.shuffle_do(phase)

    own, usual = (
        sb.simulate(*PARTS, rounds=40, runs=3, model_class=each, **LIVES)
        for each in (Shuffling, None)
    )
    pd.testing.assert_frame_equal(own.curves(), usual.curves(), check_exact=True)
    assert np.array_equal(own.agents()["regret"], usual.agents()["regret"])


def test_a_subclass_that_drops_the_lives_is_refused():
    class Forgetful(sb.SocialBanditModel):
        def __init__(self, *parts, turnover, **rest):
            super().__init__(*parts, **rest)

    with pytest.raises(sb.InputError, match="other lives"):
        sb.simulate(*PARTS, rounds=5, runs=1, turnover=0.1, model_class=Forgetful)
