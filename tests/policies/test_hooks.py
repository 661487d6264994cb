"""A user's hook sees the user's units, cannot touch the books, and does what its Python says."""

import copy
import math
import random
import time
from dataclasses import dataclass
from functools import partial

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from socialbandits.study.simulation import engine_choice
from tests.helpers import TWO_ARMS, both_engines, net, played, whole

LOOP = net("loop", 4)


@dataclass(frozen=True)
class Expecting(sb.Policy):
    """Plays arm 0 while its inputs are as expected, and otherwise arm 1."""

    first: float
    second: float
    opening = False

    def prepare(self, watched, watched_last, t):
        errors = abs(watched[0] / self.first - (t - 1)) + abs(watched_last[1] / self.second - 1)
        return errors if t > 1 else 0.0

    def score(self, prepared, arm, watched, degree, t):
        weight = self.second if arm else self.first
        errors = abs(watched / weight - (t - 1)) + abs(degree / (self.first + self.second) - 1)
        return (prepared + errors) * 1e6 * (1 + arm) - arm


@both_engines
@pytest.mark.parametrize("distant", [1, 1.001, 1 / 3, 1e12])
@pytest.mark.parametrize(
    "weights", [(1, 2), (0.1, 0.25), (1 / 3, 2**0.5), (1e9, 3e9), (1e-9, 2e-9)]
)
def test_hooks_see_weights_in_the_users_units(weights, distant, engine):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", weights[0]), ("a", "c", weights[1])])
    graph.add_edge("b", "c", weight=distant)
    others = [sb.Group(name, sb.Stubborn(arm), nodes=[name]) for arm, name in enumerate("bc")]
    history = played(graph, TWO_ARMS, Expecting(*weights), engine, 9, groups=others, weight=True)
    assert not history.actions[:, 0].any()


class Threshold(sb.Policy):
    def score(self, mean, watched_last):
        return mean + (0.3 if watched_last >= 1 else 0.0)


@both_engines
@pytest.mark.parametrize("distant", [1.001, 1 / 3])
def test_a_distant_weight_changes_nothing_for_a_users_policy(distant, engine):
    def history(weight):
        graph = nx.cycle_graph(6)
        nx.set_edge_attributes(graph, {(u, v): 1 + u % 2 for u, v in graph.edges}, "weight")
        graph.add_edge(6, 7, weight=weight)
        return played(graph, sb.Bernoulli(arms=5), Threshold(), engine, 200, weight=True)

    assert np.array_equal(history(1).actions[:, :6], history(distant).actions[:, :6])


def test_a_mind_shows_weights_in_the_users_units_too():
    graph = nx.DiGraph([("a", "b", {"weight": 0.1}), ("a", "c", {"weight": 0.2})])
    model = sb.SocialBanditModel(graph, TWO_ARMS, sb.TargetUCB(), weight=True)
    model.step()
    a, b, _ = model.agents
    assert (a.mind.degree, a.mind.watched, a.mind.watched_last) == (0.3, [0.3, 0], [0.3, 0])
    a.watch([b], [0.25])
    assert (a.mind.degree, a.mind.watched) == (0.25, [0.25, 0])


class Wrapping(sb.TargetUCB):
    def score(self, mean, plays, watched, degree, log_t):
        return super().score(mean, plays, watched, degree, log_t)


def test_the_formulas_hold_for_weights_below_one():
    graph = nx.cycle_graph(5)
    nx.set_edge_attributes(graph, 1 / 1024, "weight")
    light = played(graph, TWO_ARMS, Wrapping(), "mesa", weight=True)
    assert np.array_equal(light.actions, played(graph, TWO_ARMS, sb.TargetUCB()).actions)


class Decaying(sb.Policy):
    def score(self, mean, plays, t):
        return mean + 10 * t**-1 / plays


class Dividing(sb.Policy):
    def score(self, mean, plays, t):
        return mean + 10 * (1 / t) / plays


@both_engines
def test_a_negative_power_gives_pythons_result(engine):
    options = {"rounds": 100, "runs": 5}
    result = sb.simulate(LOOP, TWO_ARMS, Decaying(), engine=engine, **options)
    expected = sb.simulate(LOOP, TWO_ARMS, Dividing(), engine="compiled", **options)
    assert result.runs()["regret"].tolist() == expected.runs()["regret"].tolist()


@dataclass(frozen=True)
class Seldom(sb.Policy):
    """Takes its branches in one round, which no check samples."""

    exponent: int = 1
    divisor: int = 1
    round: int = 777

    def score(self, mean, plays, t):
        if t == self.round:
            return -mean + 1e4 * plays**-1 + 0.0 * plays**self.exponent + 10 // self.divisor
        return mean


def test_a_negative_power_in_a_rare_branch_gives_pythons_result():
    compiled, mesa = (played(None, TWO_ARMS, Seldom(), e, 800) for e in ("compiled", "mesa"))
    assert compiled.actions[776] != compiled.actions[775]
    assert np.array_equal(compiled.actions, mesa.actions)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Seldom(exponent=-1), r"write float\(x\) \*\* n\) in round 777$"),
        (Seldom(exponent=99), "past the 64 bits .* in round 777$"),
        (Seldom(divisor=0), "ZeroDivisionError .* in round 777"),
        (Seldom(divisor=0, round=3), "ZeroDivisionError .* in round 3"),
    ],
)
def test_arithmetic_with_no_compiled_result_stops_the_study(policy, message, monkeypatch):
    monkeypatch.setitem(engine_choice._REHEARSAL_DECISIONS, "compiled", 400)
    with pytest.raises(sb.InputError, match=message):
        sb.simulate(LOOP, TWO_ARMS, policy, rounds=1000, runs=2)


def test_a_try_around_arithmetic_runs_on_mesa():
    def bonus(count):
        return 1 / count

    class Careful(sb.Policy):
        def score(self, mean, t):
            try:
                return mean + bonus(t - 777)
            except Exception:
                return -mean

    with pytest.raises(sb.InputError, match=r"a compiled try does not catch .* leave engine out"):
        sb.simulate(None, TWO_ARMS, Careful(), rounds=1000, runs=1, engine="compiled")


class LateOverflow(sb.Policy):
    def score(self, mean, plays, t):
        return mean + (t**5) ** 0.01 / plays if t**5 > 0 else mean  # past 64 bits from t = 6,209


class InMemory(sb.Policy):
    slots = 1

    def score(self, mean):
        return mean

    def learn(self, memory, t):
        memory[0] = t ** (1 - t)


@dataclass(frozen=True)
class Power(sb.Policy):
    exponent: int

    def score(self, mean, plays):
        return mean + plays**self.exponent


class Recent(sb.Rule):
    def worth(self, their_plays, t):
        return their_plays[0] * t ** (1 - t)


class Fading(sb.Bernoulli):
    def pay(self, true_mean, t):
        return true_mean * t ** (1 - t)


@pytest.mark.parametrize(
    "parts",
    [
        {"policy": LateOverflow(), "rounds": 8000},
        {"policy": InMemory()},
        {"policy": {"fine": Power(1), "not": Power(-1)}},
        {"groups": [sb.Group("few", Power(-1), count=1)]},
        {"rewiring": sb.Rewiring(Recent(), one_way=True)},
        {"bandit": Fading([0.6, 0.4])},
    ],
    ids=["late", "learn", "parameter", "group", "rule", "pay"],
)
def test_a_disagreement_is_found_before_the_compiled_form_is_relied_on(parts):
    usual = {"network": net("loop", 9), "bandit": TWO_ARMS, "policy": sb.UCB(), "rounds": 100}
    with pytest.raises(sb.InputError, match=r"disagree .* leave engine out"):
        sb.simulate(**usual | parts, runs=2, engine="compiled")


def test_a_disagreement_runs_on_mesa_and_names_the_fix():
    with pytest.warns(sb.Notice, match=r'disagree .* "Seldom".* float\(x\) \*\* n.* Mesa'):
        sb.simulate(None, TWO_ARMS, Seldom(exponent=-1), rounds=800, runs=1)


class LateRounding(sb.Policy):
    def score(self, mean, t):
        return mean + (t > 5000 and 2**53 + 1 == 2.0**53)  # only Python compares them exactly


def test_a_disagreement_beyond_the_rehearsal_stops_the_study(monkeypatch):
    monkeypatch.setitem(engine_choice._REHEARSAL_DECISIONS, "compiled", 400)
    with pytest.raises(sb.InputError, match=r"disagree .* Mend the hook"):
        sb.simulate(LOOP, TWO_ARMS, LateRounding(), rounds=8000, runs=2)


class Scribbling(sb.Policy):
    slots = 1

    def prepare(self, memory):
        memory[0] += 1
        return memory[0]

    def score(self, prepared, arm):
        return (prepared + arm) % 2

    def learn(self, memory, reward):
        memory[0] += reward


@pytest.mark.parametrize("network", [LOOP, net("clique", 30)], ids=str)
def test_checking_hooks_leaves_no_trace(network):
    compiled, mesa = (
        sb.simulate(network, TWO_ARMS, Scribbling(), rounds=40, runs=3, engine=engine).agents()
        for engine in ("compiled", "mesa")
    )
    assert compiled.equals(mesa)


def test_dividing_by_zero_still_gives_infinity_when_compiled_and_says_so():
    class Eager(Dividing):
        opening = False

    with pytest.warns(sb.Notice, match="relies on an infinity"):
        result = sb.simulate(None, sb.Bernoulli([1, 0]), Eager(), rounds=2, runs=9)
    assert whole(result)["regret"].item() == 1


def test_the_logarithm_of_zero_is_allowed_too():
    class Logarithmic(sb.Policy):
        opening = False

        def score(self, plays):
            return -math.log(plays)

    with pytest.warns(sb.Notice, match="relies on an infinity"):
        result = sb.simulate(None, sb.Bernoulli([1, 0]), Logarithmic(), rounds=2, runs=9)
    assert whole(result)["regret"].item() == 1


class Squashing(sb.Policy):
    def score(self, mean, plays, log_t):
        return mean + math.sqrt(2 * log_t / plays) + 1 / (1 + math.exp(800.0 * plays))


class Vectorised(sb.Policy):
    def choose(self, mean, plays, log_t):
        return np.argmax(mean + np.sqrt(2 * log_t / plays))


class Summing(sb.Policy):
    def prepare(self, plays, wins):
        return len(plays + wins) / 2

    def score(self, mean, plays, log_t, prepared):
        return mean + prepared * math.sqrt(2 * log_t / plays)


@pytest.mark.parametrize("policy", [Squashing(), Vectorised(), Summing()], ids=lambda p: p.kind)
def test_a_hook_that_relies_on_compiled_arithmetic_stays_compiled_with_a_notice(policy):
    with pytest.warns(sb.Notice, match="works only when compiled"):
        result = sb.simulate(None, sb.Beta([0.6, 0.4]), {"ucb": sb.UCB(), "own": policy}, runs=5)
    assert whole(result).loc["own", "difference"] == 0


def test_a_variable_that_was_never_set_is_not_excused():
    class Forgetful(sb.Policy):
        def score(self, mean, plays):
            if plays > 1:
                bonus = 1.0
            return mean + bonus

    with pytest.raises(sb.InputError, match="UnboundLocalError"):
        sb.simulate(None, TWO_ARMS, Forgetful(), rounds=20, runs=2)


def test_arrays_do_not_excuse_a_negative_power():
    class Both(sb.Policy):
        def choose(self, mean, plays, t):
            return np.argmax(mean + 50 * t ** (1 - t) / plays)

    with pytest.raises(sb.InputError, match=r"disagree .* On Mesa"):
        sb.simulate(LOOP, TWO_ARMS, Both(), rounds=50, runs=2)


class Adding(sb.Policy):
    def choose(self, plays):
        plays += 1
        return 0


class Writing(sb.UCB):
    def learn(self, wins, arm):
        wins[arm] = 0


class Peeking(sb.UCB):
    def learn(self, true_mean):
        true_mean[0] = 0.0


class Meddling(sb.Rule):
    def worth(self, their_plays):
        their_plays[0] += 1
        return 0.0


@pytest.mark.parametrize("engine", [None, "mesa"])
@pytest.mark.parametrize("part", [Adding(), Writing(), Peeking(), Meddling()], ids=lambda p: p.kind)
def test_a_hook_that_writes_to_its_inputs_is_refused(part, engine):
    is_rule = isinstance(part, sb.Rule)
    parts = {"policy": sb.UCB(), "rewiring": sb.Rewiring(part)} if is_rule else {"policy": part}
    with pytest.raises(sb.InputError, match=f'"{part.kind}" raised .*read-only'):
        sb.simulate(net("random-out", 9), TWO_ARMS, rounds=30, runs=2, engine=engine, **parts)


def test_a_hook_may_write_to_a_copy():
    class Copying(sb.Policy):
        def choose(self, mean, plays):
            scores = mean.copy()
            scores[0] += 1 / plays[0]
            return 0 if scores[0] > scores[1] else 1

    assert sb.check_policy(Copying(), arms=2)


def test_the_copy_modules_copy_of_an_input_may_be_written_to():
    class Copying(sb.Policy):
        def choose(self, plays):
            own = copy.copy(plays)
            own[0] = math.inf
            return own.index(math.inf)

    assert not played(None, TWO_ARMS, Copying(), "mesa").actions[2:].any()


GENERATOR = np.random.default_rng(0)


def from_random():
    return random.random()


def from_numpy():
    return np.random.rand()  # noqa: NPY002


def from_a_generator():
    return GENERATOR.random()


def from_a_fresh_generator():
    return np.random.default_rng().random()


def from_an_import():
    import random as chance

    return chance.random()


def from_the_clock():
    return np.random.default_rng(time.perf_counter_ns()).random()


def from_deeper():
    return from_random()


@pytest.mark.parametrize("how", [{}, {"engine": "mesa"}, {"agent_class": sb.BanditAgent}], ids=str)
@pytest.mark.parametrize(
    "helper",
    [
        *(from_random, from_numpy, from_a_generator, from_a_fresh_generator, from_an_import),
        *(from_deeper, partial(from_random), from_the_clock),
    ],
)
def test_an_unseeded_draw_in_a_helper_is_refused(helper, how):
    class Noisy(sb.Policy):
        def score(self, mean):
            return mean + helper()

    with pytest.raises(sb.InputError, match="no seed could repeat it"):
        sb.simulate(LOOP, TWO_ARMS, Noisy(), rounds=30, runs=2, **how)


@pytest.mark.parametrize("helper", [from_deeper, from_a_fresh_generator])
def test_a_learner_refuses_an_unseeded_helper_too(helper):
    class Noisy(sb.Policy):
        def score(self, mean):
            return mean + helper()

    with pytest.raises(sb.InputError, match="no seed could repeat it"):
        sb.Learner(Noisy(), 2)


def test_a_draw_in_a_method_or_state_on_self_is_refused():
    class Drawing(sb.Policy):
        def noise(self):
            return from_random()

        def score(self, mean):
            return mean + self.noise()

    class Counting(sb.Policy):
        calls = 0

        def choose(self):
            self.calls += 1
            return int(self.calls < 20)

    for policy in (Drawing(), Counting()):
        with pytest.raises(sb.InputError, match="no seed could repeat it"):
            sb.simulate(LOOP, TWO_ARMS, policy, rounds=30, runs=2)


def test_a_generator_seeded_from_the_key_is_fine():
    def draw(key):
        return np.random.default_rng(key).random()

    class Keyed(sb.Policy):
        def score(self, key):
            return draw(key)

    result = sb.simulate(LOOP, sb.Bernoulli([1, 0]), Keyed(), rounds=100, runs=5)
    assert whole(result)["regret"].item() == pytest.approx(50, abs=5)


def test_a_class_attribute_that_a_field_would_hide_is_refused():
    class Bold(sb.UCB):
        c = 5.0

    with pytest.raises(sb.InputError, match="default of its parent wins"):
        Bold()
