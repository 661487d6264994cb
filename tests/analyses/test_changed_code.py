"""A result in memory stays that of the code that made it, whatever changes afterwards."""

import os
import pickle
from pathlib import Path

import networkx as nx
import pytest

import socialbandits as sb
from tests.analyses.kinds import plays
from tests.helpers import TWO_ARMS, contents, net

LEANING = 0.2


class Leaning(sb.Policy):
    def probability(self, arm, arms):
        return LEANING if arm == 0 else (1 - LEANING) / (arms - 1)


class Obliging(sb.Policy):
    def probability(self, arm):
        leaning = float(os.environ["LEANING"])
        return leaning if arm == 0 else (1 - leaning) / 2


class Picky(sb.Rule):
    def worth(self, their_followers):
        return (LEANING - 0.5) * their_followers


SMALL = {"rounds": 10, "runs": 3, "engine": "mesa", "workers": 1}
MEANS = [0.6, 0.5, 0.3]
MAKERS = {
    "simulate": lambda: sb.simulate(None, TWO_ARMS, Leaning(), **SMALL),
    "influence": lambda: sb.influence(nx.star_graph(2), TWO_ARMS, Leaning(), **SMALL),
    "fit": lambda: sb.fit(plays(0), Leaning(), means=MEANS, workers=1),
}


@pytest.fixture
def lean(monkeypatch):
    return lambda value: monkeypatch.setitem(globals(), "LEANING", value)


@pytest.mark.parametrize("kind", MAKERS)
def test_results_of_other_globals_do_not_replace_each_other(kind, lean, here, without_figures):
    first = MAKERS[kind]()
    first.figures()
    lean(0.8)
    second = MAKERS[kind]()
    first.save("out")
    with pytest.raises(sb.InputError, match="holds the results of another"):
        second.save("out")


def test_a_fit_is_not_simulated_with_other_globals(lean, here, without_figures):
    fit = pickle.loads(pickle.dumps(MAKERS["fit"]()))
    lean(0.8)
    MAKERS["fit"]().save("out")
    before = contents("out")
    for ask in (fit.plot, fit.figures, lambda: fit.save("out", overwrite=True)):
        with pytest.raises(sb.InputError, match="has changed since the fit"):
            ask()
    assert contents("out") == before
    lean(0.2)
    assert fit.table("best_arm")["fitted"].mean() == pytest.approx(0.2, abs=0.02)


def test_a_fit_that_cannot_be_fingerprinted_is_simulated_at_once(monkeypatch):
    monkeypatch.setenv("LEANING", "0.2")
    fit = sb.fit(plays(0), Obliging(), means=MEANS, workers=1)
    monkeypatch.setenv("LEANING", "0.8")
    assert fit.table("best_arm")["fitted"].mean() == pytest.approx(0.2, abs=0.02)


def test_a_network_is_not_played_again_with_other_globals(lean, here, without_figures):
    """These agents ignore their neighbours, so their regret is the same on any network."""
    parts, rewiring = (net("random-out", 12, watch=2), TWO_ARMS, sb.UCB()), sb.Rewiring(Picky(), 1)
    twin, result = (sb.simulate(*parts, rewiring=rewiring, **SMALL) for _ in range(2))
    twin.save("same")
    lean(0.8)
    with pytest.raises(sb.InputError, match=r"does not play as it did \(gini"):
        result.history(0, 0, engine="mesa")
    with pytest.warns(sb.Notice, match="is not exported"):
        result.save("changed")
    assert len(list(Path("same/networks").glob("*.graphml"))) == 2
    assert len(list(Path("changed/networks").glob("*.graphml"))) == 1  # the null model's
