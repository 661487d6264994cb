import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import socialbandits as sb
from socialbandits.core.atomic_files import read_sealed, write_sealed, writing_whole
from socialbandits.engine import hooks
from socialbandits.jit import cache
from tests.helpers import TWO_ARMS, write

STUDY = """\
import os, shutil, sys
import socialbandits as sb
from socialbandits.jit import compiler

def study(policy):
    found = sb.simulate({"kind": "random-out", "agents": 5}, sb.Bernoulli(arms=3), policy, runs=3)
    assert not any("Mesa" in notice for notice in found.notices)
    return found.summary()["regret"][0]

print(study(sb.TargetUCB()), *compiler._entries)
if sys.argv[1:]:
    shutil.rmtree(os.environ["SOCIALBANDITS_CACHE"])
    study(sb.GreedyFollower())
"""
NAME = """\
from socialbandits.jit import compiler
compiler.compile_function(abs, (1,))
print(*compiler._entries)
"""


def output_of(script, *arguments, **environment):
    command = [sys.executable, write("script.py", script), *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


def test_a_cut_off_cache_heals_and_a_deleted_one_is_done_without(here):
    regret, *names = output_of(STUDY)
    folder = here / "cache/compiled"
    folder.mkdir(parents=True)
    files = [Path(shutil.copy(cache.cache_folder() / "compiled" / name, folder)) for name in names]
    # The kernel is kept as any other entry is, and takes far the longest to compile.
    *small, _ = sorted(files, key=lambda path: path.stat().st_size)
    for place, path in enumerate(small):
        os.truncate(path, path.stat().st_size * place // len(small))
    assert len(small) >= 3
    assert output_of(STUDY, SOCIALBANDITS_CACHE="cache") == [regret, *names]
    assert all(read_sealed(path, path.name) for path in files)
    assert output_of(STUDY, "and delete it", SOCIALBANDITS_CACHE="cache")[0] == regret
    assert list(folder.iterdir())


def test_a_sealed_file_is_missing_if_cut_anywhere_or_renamed(here):
    write_sealed(here / "file", b"machine code", "name")
    whole = (here / "file").read_bytes()
    assert read_sealed(here / "file", "name") == b"machine code"
    assert read_sealed(here / "file", "another") is None
    for length in range(len(whole)):
        assert read_sealed(write("file", whole[:length]), "name") is None


def test_another_processor_gets_other_machine_code(here):
    names = [output_of(NAME, **each) for each in ({}, {"NUMBA_CPU_NAME": "generic"})]
    assert names[0] != names[1]


def test_two_writers_of_one_file_do_not_mix_their_bytes(here):
    with writing_whole(here / "file") as first, writing_whole(here / "file") as second:
        first.write_bytes(b"first")
        second.write_bytes(b"second")
    assert (here / "file").read_bytes() == b"first"  # it was the last to finish
    assert [path.name for path in here.iterdir()] == ["file"]


def test_the_mesa_engine_needs_no_compiler(here):
    script = (
        "import socialbandits as sb\n"
        "study = {'kind': 'random-out', 'agents': 6}, sb.Bernoulli(arms=2), sb.TargetUCB()\n"
        "print(sb.influence(*study, rounds=9, runs=2, engine='mesa'))"
    )
    assert output_of(script, NUMBA_DISABLE_JIT="1") == output_of(script)


def test_a_built_in_policy_never_falls_back_to_mesa(monkeypatch):
    def fail(*_, **__):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(hooks, "compile_source", fail)
    monkeypatch.setattr(hooks, "_built_in", {})  # an earlier test may have compiled it
    with pytest.raises(sb.InputError, match='the built-in policy "target-ucb" did not compile'):
        sb.simulate(None, TWO_ARMS, sb.TargetUCB())
