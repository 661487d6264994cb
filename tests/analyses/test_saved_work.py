"""Saved work is reused only where it is still right, and a folder keeps only what was used."""

import pandas as pd
import pytest

import socialbandits as sb
from tests.analyses import kinds
from tests.helpers import contents, write

READS_A_FILE = """\
import dataclasses, socialbandits as sb

@dataclasses.dataclass(frozen=True)
class Mine(sb.Policy):
    beta: float = 1.0
    fit_bounds = {"beta": (0.0, 40.0)}
    opening = False

    def probability(self, mean, arm, arms):
        with open("scale.txt") as file:
            return sb.softmax(mean, self.beta * float(file.read()), arm, arms)
"""
TWO_GRAPHS = """\
rounds = 20
measures = { rich = "measure.py:rich" }
bandit = { means = [0.6, 0.4] }
sweep = { "policy.c" = [1.75, 2] }
[[condition]]
name = "other"
policy = "target-ucb"
network = { kind = "file", path = "other.csv" }
[[condition]]
name = "ours"
policy = "target-ucb"
network = { kind = "file", path = "ours.csv", nodes = "nodes.csv", directed = true }
rewiring = { rule = "agreement", every = 5 }
"""


def test_a_fit_whose_policy_reads_a_file_is_never_resumed(here):
    write("mine.py", READS_A_FILE)
    plays, betas = kinds.plays(0).query("player == 1").drop(columns="watches"), []
    for scale in (1, 4):
        write("scale.txt", str(scale))
        with pytest.warns(sb.Notice, match="use of open .* never reused"):
            fit = sb.fit(plays, "mine.py:Mine", "out", starts=1, overwrite=True)
        betas.append(fit.table()["beta"][0])
    assert betas[0] == pytest.approx(4 * betas[1], rel=1e-3)
    assert betas[1] > 0.01


@pytest.mark.parametrize("suffix", ["", ", null model"])
def test_influence_keeps_only_its_own_condition_and_runs_again_from_that(here, suffix):
    write("measure.py", "def rich(run):\n    return len(run.to_networkx().nodes(data='income'))\n")
    write("other.csv", "source,target\nsecret,b\n")
    write("ours.csv", "source,target\na,b\nb,c\nc,d\nd,a\n")
    write("nodes.csv", "id,income\na,777111\nb,2\nc,3\nd,4\n")
    chosen = f"ours{suffix} (policy.c = 1.75)"
    first = sb.influence(write("s.toml", TWO_GRAPHS), condition=chosen, runs=4, out="out")
    kept = b"".join([*contents("out/inputs").values(), contents("out")["scenario.toml"]])
    assert [word for word in (b"secret", b"777111", b"rich", b"other") if word in kept] == []
    again = sb.influence("out/scenario.toml", runs=4)
    pd.testing.assert_frame_equal(again.summary(), first.summary())


def test_a_label_with_a_carriage_return_stays_in_its_row(here):
    network = {"kind": "edges", "edges": [["a", "c\rd"]]}
    sb.influence(network, sb.Bernoulli([0.6, 0.4]), sb.TargetUCB(), rounds=9, runs=2, out="out")
    assert sorted(pd.read_csv("out/influence.csv")["label"]) == ["a", "c\rd"]
