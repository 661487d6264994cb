"""Work and machine code are reused only for what is known to be the same."""

import math
import shutil
import threading
from collections import namedtuple
from dataclasses import dataclass, make_dataclass
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.core.fingerprints import Unidentifiable, fingerprint
from socialbandits.networks import as_network
from socialbandits.scenario.study import Condition, Size
from socialbandits.world.setting import Setting
from tests.helpers import ROOT, TWO_ARMS, net, played, whole, write


class Plain(sb.Policy):
    opening = False

    def __init__(self, arm):
        self.arm = arm

    def choose(self):
        return self.arm


@dataclass
class Slotted:
    __slots__ = ("value",)
    value: int


def long_table(value):
    return pd.DataFrame({"x": np.where(np.arange(5000) == 2500, value, 0)})


def with_keyword(value):
    def helper(*, bonus=value):
        return bonus

    return helper


def from_exec(value):
    exec(f"class Made:\n    bonus = {value}", scope := {})
    return scope["Made"]


HOLDERS = {
    "array": lambda value: np.array([0, value]),
    "long table": long_table,
    "named tuple's fields": lambda value: namedtuple("Pair", ["a b", "b a"][value])(1, 2),
    "dict": lambda value: {"bonus": value},
    "set": lambda value: {SimpleNamespace, value},
    "object": lambda value: SimpleNamespace(bonus=value),
    "slots": Slotted,
    "static method": lambda value: staticmethod(lambda: value),
    "class method": lambda value: classmethod(lambda cls: value),
    "property": lambda value: property(lambda self: value),
    "partial": lambda value: partial(max, value),
    "cached function": lambda value: cache(lambda: value),
    "keyword default": with_keyword,
    "bound method": lambda value: Plain(value).choose,
    "library's function": lambda value: [np.log, math.log][value],
    "class made by exec": from_exec,
    "made dataclass": lambda value: make_dataclass("Made", [("bonus", int, value)]),
    "callable object": lambda value: type("Call", (), {"__call__": lambda self: value})(),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("place", ["class", "object"])
def test_whatever_a_policy_holds_is_in_its_fingerprint(holder, place):
    def identity(value):
        held = HOLDERS[holder](value)
        policy = type("Mine", (Plain,), {"held": held} if place == "class" else {})(0)
        if place == "object":
            policy.held = held
        return fingerprint(policy.content())

    assert identity(0) == identity(0) != identity(1)


def test_a_constant_patched_into_a_built_in_policy_counts(monkeypatch):
    before = fingerprint(sb.GuardedTargetUCB().content())
    monkeypatch.setattr(sb.GuardedTargetUCB, "vouch", 0.0)
    assert fingerprint(sb.GuardedTargetUCB().content()) != before


@pytest.mark.parametrize("value", [threading.Lock(), iter(x for x in ())])
def test_what_cannot_be_read_has_no_fingerprint(value):
    with pytest.raises(Unidentifiable):
        fingerprint(value)


@pytest.mark.parametrize("extra", [None, threading.Lock()], ids=["plain", "unidentifiable"])
def test_policies_that_differ_in_a_plain_init_have_a_null_model_each(extra):
    policies = {"good": Plain(0), "bad": Plain(1)}
    for policy in policies.values():
        policy.extra = extra
    result = sb.simulate(
        net("random-out", 6), TWO_ARMS, policies, rounds=50, runs=3, rewiring=sb.Rewiring()
    )
    rows = result.table("versus_null").query("measure == 'regret'")
    assert rows["null_model"].tolist() == ["good, null model", "bad, null model"]
    assert rows["null"].tolist() == pytest.approx([0, 10])
    assert rows["difference"].tolist() == [0, 0]


ARMS = namedtuple("Arms", "liked other")(0, 1)


def test_renaming_a_named_tuples_fields_recompiles(monkeypatch):
    class Liker(sb.Policy):
        opening = False

        def choose(self):
            return ARMS.liked

    assert not played(None, TWO_ARMS, Liker()).actions.any()
    monkeypatch.setitem(globals(), "ARMS", namedtuple("Arms", "other liked")(0, 1))
    assert played(None, TWO_ARMS, Liker()).actions.all()


FROM_A_FILE = """\
import threading
import numpy as np
import socialbandits as sb

class Mine(sb.Policy):
    opening = False
    {extra}

    def __init__(self):
        self.liked = np.loadtxt("liked.txt", int).item()

    def choose(self):
        return self.liked
"""
STUDY = {
    "rounds": 10,
    "bandit": {"means": [1, 0]},
    "condition": [{"name": "mine", "policy": "mine.py:Mine"}],
}


@pytest.fixture
def quickly(without_figures, here):
    return lambda **options: whole(sb.run(STUDY, "out", **options))["regret"].item()


def test_stale_chunks_are_not_reused_when_an_attribute_changes(quickly):
    write("mine.py", FROM_A_FILE.format(extra="")), write("liked.txt", "0")
    assert quickly() == quickly() == 0
    write("liked.txt", "1")
    with pytest.raises(sb.InputError, match="--overwrite"):
        quickly()
    assert quickly(overwrite=True) == 10


def test_work_is_never_reused_for_a_policy_that_cannot_be_identified(quickly, here):
    write("mine.py", FROM_A_FILE.format(extra="lock = threading.Lock()")), write("liked.txt", "0")
    with pytest.warns(sb.Notice, match="lock, which cannot be fingerprinted"):
        quickly()
    before = set(here.glob("out/chunks/*"))
    quickly(overwrite=True)
    assert not before & set(here.glob("out/chunks/*"))


@cache
def favourite():
    return int(np.load("liked.npy"))


class Reading(sb.Policy):
    def choose(self):
        return favourite()


@dataclass(frozen=True)
class Loaded(sb.Policy):
    load: float = 0.5

    def score(self, mean):
        return np.sqrt(mean + self.load)

    @classmethod
    def from_file(cls, path):
        return cls(np.load(path))


def test_only_a_hook_that_reads_a_file_as_it_plays_lacks_an_identity():
    def why_unique(policy):
        return Condition("a", Setting(as_network(None), TWO_ARMS, policy), Size()).why_unique

    assert why_unique(Reading()) == "the use of load in favourite"
    assert why_unique(Loaded()) is None
    assert played(None, TWO_ARMS, Loaded(), "compiled").actions.shape == (50, 1)


def test_a_folder_of_an_older_version_is_refused_with_that_reason(here):
    folder = shutil.copytree(ROOT / "tests/fixtures/result-1", here / "old")
    with pytest.raises(sb.InputError, match=r"socialbandits 1\.0\.0.*--overwrite"):
        sb.run(folder / "scenario.toml", folder)
    assert len(sb.load(folder).summary()) == 3
