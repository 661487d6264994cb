"""A folder holds the bytes that were read, whatever has become of the files since."""

from pathlib import Path

import pytest

import socialbandits as sb
from socialbandits.scenario import parse
from socialbandits.study import analysis
from tests.helpers import TWO_ARMS, contents, write

pytestmark = pytest.mark.usefixtures("without_figures")

FILES = {
    "g.csv": ("1,2\n2,3\n", "1,2\n1,3\n"),
    "plays.csv": ("round,arm\n1,A\n2,A\n3,B\n", "round,arm\n1,B\n2,B\n3,B\n"),
    "rewards.csv": ("arm,reward\na,1\nb,0\n", "arm,reward\na,0\nb,0.5\n"),
    "mine.py": ("import socialbandits as sb\nclass Mine(sb.UCB):\n    pass\n", "raise SystemExit"),
}
CONDITION = """\
[[condition]]
name = "{}"
policy = "mine.py:Mine"
network = {{ kind = "file", path = "g.csv", directed = {} }}
group = [{{ name = "people", nodes = [1], policy = {{ kind = "replay", path = "plays.csv" }} }}]
"""
STUDY = 'rounds = 3\nruns = 2\nbandit = { kind = "resampled", path = "rewards.csv" }\n'
STUDY += CONDITION.format("one", "true") + CONDITION.format("other", "false")


def edit(name):
    write(name, FILES[name][1])


def remove(name):
    Path(name).unlink(missing_ok=True)


def archived(folder):
    return sorted((Path(name).name, data) for name, data in contents(f"{folder}/inputs").items())


@pytest.mark.parametrize("change", [edit, remove])
@pytest.mark.parametrize("step", [(analysis, "play_study"), (parse, "Condition")])
def test_files_that_change_during_a_run_are_archived_as_read(here, monkeypatch, change, step):
    """They change as the play starts, or as soon as the first condition has been read."""
    for name, (text, _) in FILES.items():
        write(name, text)
    expected, real = sb.run(write("study.toml", STUDY)).summary(), getattr(*step)

    def after_changes(*arguments, **options):
        for name in FILES:
            change(name)
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(*step, after_changes)
        assert sb.run("study.toml", "out").summary().equals(expected)
    assert archived("out") == sorted((name, text.encode()) for name, (text, _) in FILES.items())
    assert sb.load("out").history("other", 0).actions[:, 0].tolist() == [0, 0, 1]
    assert sb.run("out/scenario.toml", "out").summary().equals(expected)


def test_a_result_saved_later_holds_each_version_of_a_file_that_it_used(here):
    policies = {}
    for name, text in zip("ab", FILES["plays.csv"], strict=True):
        policies[name] = sb.Replay(write("plays.csv", text))
    network = {"kind": "file", "path": write("g.csv", "1,2\n")}
    result = sb.simulate(network, TWO_ARMS, policies, rounds=3, runs=2)
    remove("plays.csv"), remove("g.csv")
    result.save("out")
    assert [name for name, _ in archived("out")] == ["g.csv", "plays.csv", "plays.csv"]
    played = [sb.load("out").history(name, 0).actions[:, 0].tolist() for name in "ab"]
    assert played == [[0, 0, 1], [1, 1, 1]]


OPENS_ITS_OWN = """\
import dataclasses, pathlib, socialbandits as sb

@dataclasses.dataclass(frozen=True)
class Mine(sb.Policy):
    path: str = ""

    def __post_init__(self):
        object.__setattr__(self, "bonus", float(pathlib.Path(self.path).read_text()))

    def score(self, mean, plays):
        return mean + self.bonus / plays
"""


def test_a_file_that_only_a_users_class_opens_is_archived(here):
    write("mine.py", OPENS_ITS_OWN), write("bonus.txt", "2.0")
    condition = {"name": "a", "policy": {"kind": "mine.py:Mine", "path": "bonus.txt"}}
    study = {"rounds": 30, "runs": 3, "bandit": {"arms": 2}, "condition": [condition]}
    expected = sb.run(study, "out").summary()
    remove("bonus.txt")
    assert archived("out")[0] == ("bonus.txt", b"2.0")
    assert sb.run("out/scenario.toml").summary().equals(expected)


def test_an_edited_copy_is_never_passed_off_as_the_one_that_was_read(here):
    network = {"kind": "file", "path": write("g.csv", "a,b\nb,c\n")}
    result = sb.simulate(network, TWO_ARMS, sb.TargetUCB(), rounds=5, runs=2)
    result.save("out")
    write(next(here.glob("out/inputs/*/g.csv")), "x,y\ny,z\n")
    with pytest.warns(sb.Notice, match="g.csv has been edited since the study ran"):
        sb.load("out").history()
    with pytest.raises(sb.InputError, match=r"g\.csv has changed since"):
        result.save("out")
