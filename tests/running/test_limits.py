"""What cannot fit in memory is refused before the work, with its cause."""

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.study.simulation import engine_choice, plan
from tests.helpers import TWO_ARMS, both_engines, net, played

PAIR = net("clique", 2), TWO_ARMS, sb.TargetUCB()


@pytest.fixture(autouse=True)
def one_gigabyte(monkeypatch):
    monkeypatch.setattr("socialbandits.core.limits.free_memory", lambda: 10**9)


@both_engines
def test_a_long_delay_is_named_as_the_cause(engine, monkeypatch):
    monkeypatch.delattr(plan, "play_chunk")
    parts, late = (net("loop", 3), *PAIR[1:]), sb.Observation(delay=10**8 - 1)
    with pytest.raises(sb.InputError, match=r"delay is 99999999, .* GB is free; lower the delay"):
        sb.simulate(*parts, rounds=10**8, observation=late, engine=engine)


@both_engines
def test_a_long_delay_takes_memory_only_for_the_rounds_that_are_played(engine):
    parts, late = (net("clique", 200), *PAIR[1:]), 10**8
    assert len(played(*parts, engine, 3, observation=sb.Observation(delay=late)).actions) == 3


@pytest.mark.parametrize("is_rehearsed", [True, False])
def test_a_series_that_is_too_long_for_its_runs_is_refused(monkeypatch, is_rehearsed):
    calls = []

    def long(run):
        calls.append(run.run)
        return np.zeros(100_000)

    if not is_rehearsed:  # as for long runs
        monkeypatch.setitem(engine_choice._MEASURED_DECISIONS, "compiled", 0)
        monkeypatch.setattr(plan, "MOST_RUNS", 1)
    with pytest.raises(
        sb.InputError, match=r'"long" gives 100,000 values a run\. Over 20,000 runs'
    ):
        sb.simulate(*PAIR, rounds=3, runs=20_000, measures=long, workers=1)
    assert max(calls) < 3


def test_the_series_of_all_conditions_count_together(monkeypatch):
    monkeypatch.delattr(plan, "play_chunk")
    policies, measures = {"a": sb.UCB(), "b": sb.UCB(c=1)}, {"long": lambda _: np.zeros(10_000)}
    with pytest.raises(sb.InputError, match='condition "b": the measure "long"'):
        sb.simulate(None, TWO_ARMS, policies, rounds=3, runs=2000, measures=measures)
