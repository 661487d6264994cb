import numpy as np
import pytest

import socialbandits as sb
from socialbandits.stats.regret_bound import Assumption, Target, bound, check_assumption
from tests.helpers import arcs, played


# With t = 1000, Δ = 0.5 and C = 2: L = 27.631, 6L = 165.786, (√6 + √2)² L = 412.482, and for
# α = 0.1, (√1.5 + √2 + 3√1.5)² L = 1101.272. Each bound is 0.5 · (10 + 3.290 + B).
@pytest.mark.parametrize(
    ("alpha", "bad_plays", "expected"),
    [
        (0.9, 100, 89.538),
        (0.1, 300, 156.645),
        (0.5, 900, 212.886),
        (0.1, 900, 456.645),
        (0.1, 5000, 557.281),
    ],
)
def test_each_case_of_the_bound(alpha, bad_plays, expected):
    assert bound(1000, 0.5, 2, Assumption(10, alpha), bad_plays) == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize(
    ("gap", "alpha", "c", "start"),
    [
        (0.3, None, 3, 1755),
        (0.1, None, 2, 33766),
        (0.1, 0.9, 2, 27628),
        (0.4, None, 2, 1560),
        (0.4, 0.9, 2, 1268),
    ],
)
def test_the_round_from_which_the_assumption_holds(gap, alpha, c, start):
    assert Target(gap, alpha).assumption(c).start == start


def test_the_assumption_on_a_scripted_target():
    # With Δ = 1 and C = 3 the target needs 12 ln t good plays: t − 20 ≥ 12 ln t from t = 72.
    script = [sb.Group("target", sb.Replay(actions=[1] * 20 + [0] * 80), nodes=["b"])]
    history = played(arcs("ab"), sb.Bernoulli([1, 0]), sb.TargetUCB(3), rounds=100, groups=script)
    assert history.assumption("a") == Assumption(72, 52 / 72)


def test_a_target_that_falls_behind_again_never_met_it():
    good = np.minimum(np.arange(1, 1001), 60)
    assert check_assumption(good, np.arange(1, 1001) - good, 1, 3) == Assumption(None, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--means 0.9 0.8 0.7", "two arms"),
        ("--means 0.5 0.5", "equal"),
        ("--means 0.9 0.8 --c 1.5", "C > 3/2"),
        ("--means 0.9 0.8 --alpha 0", "α in (0, 1]"),
    ],
)
def test_outside_the_theory_it_refuses(cli, options, message):
    ran = cli("bound", *options.split())
    assert ran.code == 1
    assert message in ran.err


def test_the_command_says_when_the_bound_is_vacuous(cli, here):
    assert "vacuous" in cli("bound", "--means", "0.9,0.8", "--runs", 5).out
    ran = cli("bound", "--means", 0.9, 0.1, "--rounds", 5000, "--runs", 5, "--plot", "b.svg")
    assert "Theorem 2 bounds" in ran.out
    assert "vacuous" not in ran.out
    assert "Theorem 2" in (here / "b.svg").read_text("utf-8")


def test_a_scenario_draws_the_bound_over_its_curves(cli, here):
    cli("new", "own.toml", "--like", "figure-1")
    (here / "own.toml").write_text(
        (here / "own.toml").read_text("utf-8").replace("# bound", "bound"), "utf-8"
    )
    result = sb.run("own.toml", runs=3)
    assert result.table("bound").groupby("point")["vacuous"].last().tolist() == [True, True, False]
    assert result.figures()["regret"].axes[0].lines[-1].get_label() == "Theorem 2 (vacuous)"
