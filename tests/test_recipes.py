"""The recipes in CONTRIBUTING each touch one file. They are tried on a copy of the package."""

import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT, write

INPUTS = """
    Input("losses", "Plays less wins", per_arm=True, formula=lambda plays, wins: plays - wins),
    Input("last_reward", "The last reward", kept="float64", after_play=lambda reward: reward),
    Input("target", "Ñ", per_arm=True, formula=lambda watched, degree: watched / max(1.0, degree)),
]

INPUTS ="""
USING_INPUTS = """
import socialbandits as sb

class Mine(sb.Policy):
    def prepare(self, losses, last_reward):
        return last_reward + 0.01 * losses[0]

    def score(self, losses, prepared, target, arm):
        return 0.1 * target + prepared * arm - losses

assert Mine.sees() == ["actions"]
assert sb.check_policy(Mine(), rounds=40)
learner = sb.Learner(Mine(), 2)
learner.update(1, 0.25)
mind = sb.Learner.from_json(learner.to_json(), Mine())._mind
assert (mind.losses, mind.last_reward) == ([0, 0.75], 0.25)
"""
MEASURE = """
from socialbandits.study.measures.base import Column, Measure

class Earnings(Measure):
    columns = {"earned": Column("The mean total reward")}

    def results(self):
        earnings = self.batch.earnings()
        return {"run/earned": earnings.mean(axis=1), "agent/earned": earnings}
"""
USING_MEASURE = """
import socialbandits as sb

result = sb.simulate(None, sb.Bernoulli([1]), sb.UCB(), rounds=7, runs=2, engine="mesa")
assert result.summary()[["earned", "earned_low"]].values.tolist() == [[7, 7]]
assert result.runs()["earned"].tolist() == result.agents()["earned"].tolist() == [7, 7]
result.save("out")
assert "The mean total reward" in open("out/report.html", encoding="utf-8").read()
"""


@pytest.fixture
def package(here):
    return shutil.copytree(ROOT / "socialbandits", here / "socialbandits")


def passes(script):
    done = subprocess.run([sys.executable, write("use.py", script)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_hook_input_is_one_row(package):
    table = package / "world/hook_inputs.py"
    write(table, table.read_text("utf-8").replace("\n]\n\nINPUTS =", INPUTS))
    passes(USING_INPUTS)


def test_a_measure_is_one_file(package):
    write(package / "study/measures/earnings.py", MEASURE)
    passes(USING_MEASURE)
