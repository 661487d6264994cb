import errno
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import COMMAND, NO_PAGE, SMALL, write

SWEEP = (
    SMALL.replace("60", "400").replace("runs = 6", "runs = 600")
    + '[sweep]\n"policy.c" = [2, 3, 4]\n'
)
pytestmark = pytest.mark.usefixtures("without_figures")


def chunks(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("chunks/*/*.npz")}


def tables(folder):
    return [(folder / name).read_bytes() for name in ("summary.csv", "curves.csv")]


def test_raising_runs_computes_only_the_new_ones(here):
    study = write("study.toml", SMALL)
    sb.run(study, "out")
    before = chunks(here / "out")
    sb.run(study, "out", runs=10)
    after = chunks(here / "out")
    assert before.items() < after.items()
    assert min(int(path.stem.split("-")[0]) for path in after.keys() - before.keys()) == 6
    sb.run(study, "fresh", runs=10, workers=1)
    assert tables(here / "out") == tables(here / "fresh")


POLICY = "import socialbandits as sb\nclass Mine(sb.UCB):\n    pass\n"
OWN = SMALL.replace('"ucb"', '"mine.py:Mine"').replace(
    '"loop", agents = 5', '"file", path = "g.csv"'
)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("study.toml", "seed = 1\n" + OWN),
        ("study.toml", OWN.replace("runs = 6", "runs = 5")),
        ("g.csv", "1,2\n1,3\n"),
        ("mine.py", POLICY.replace("pass", "opening = True")),
    ],
)
def test_a_change_is_never_mixed_with_old_chunks_or_written_over_them(here, file, text):
    write("mine.py", POLICY), write("g.csv", "1,2\n2,3\n"), write("study.toml", OWN)
    sb.run("study.toml", "out")
    before = tables(here / "out")
    write(file, text)
    with pytest.raises(sb.InputError, match="--overwrite"):
        sb.run("study.toml", "out")
    assert tables(here / "out") == before
    write("out/notes.txt", "mine")
    assert (
        sb.run("study.toml", "out", overwrite=True).summary().equals(sb.run("study.toml").summary())
    )
    assert (here / "out/notes.txt").exists()


def test_a_moved_folder_runs_again_without_the_original_files(here):
    inputs = write("mine.py", POLICY), write("g.csv", "1,2\n2,3\n"), write("study.toml", OWN)
    sb.run("study.toml", "out")
    for path in inputs:
        path.unlink()
    moved = (here / "out").rename(here / "moved")
    before = chunks(moved), tables(moved)
    sb.run(moved / "scenario.toml", moved)
    assert (chunks(moved), tables(moved)) == before


def test_loading_runs_no_code(here):
    write("mine.py", POLICY), write("g.csv", "1,2\n2,3\n")
    sb.run(write("study.toml", OWN), "out")
    write(next(here.glob("out/inputs/*/mine.py")), "raise SystemExit")
    assert len(sb.load("out").summary()) == 2


def test_a_newer_format_is_refused(here):
    sb.run(write("study.toml", SMALL), "out")
    write("out/manifest.json", json.dumps({"format_version": 6}))
    for attempt in (lambda: sb.load("out"), lambda: sb.run("study.toml", "out", overwrite=True)):
        with pytest.raises(sb.InputError, match="format version 6, newer"):
            attempt()


def test_a_full_disk_or_a_damaged_chunk_costs_only_that_chunk(here, monkeypatch):
    study, real_save = write("study.toml", SMALL), np.savez

    def fill_up(file, **arrays):
        if len(chunks(here / "out")) == 2:
            file.write(b"PK")
            raise OSError(errno.ENOSPC, "No space left on device")
        real_save(file, **arrays)

    with monkeypatch.context() as patch, pytest.raises(sb.InputError, match="No space left"):
        patch.setattr(np, "savez", fill_up)
        sb.run(study, "out", workers=2)
    with pytest.raises(sb.InputError, match="unfinished"):
        sb.load("out")
    damaged, kept = chunks(here / "out").items()
    write(damaged[0], damaged[0].read_bytes()[:-40])
    assert sb.run(study, "out").summary().equals(sb.run(study).summary())
    assert kept in chunks(here / "out").items()


# One warm process forks each attempt, so the kills land in the work and not in the imports.
KILLER = """\
import os, random, signal, time, warnings
from pathlib import Path
import socialbandits as sb
from socialbandits.study.simulation import plan

warnings.simplefilter("ignore")
plan._CHUNK_DECISIONS["compiled"] = 1
sb.run("study.toml", "whole")
rng = random.Random(0)
for attempt in range(20):
    saved = len(list(Path().glob("out/chunks/*/*.npz")))
    # The first kills follow a saved chunk, and the last ones the start of writing the tables.
    sign, longest = ("out/chunks/*/*.npz", 0.01) if attempt < 14 else ("out/.result.*", 0.3)
    before = set(Path().glob(sign))
    if not (child := os.fork()):
        sb.run("study.toml", "out", workers=1 + attempt % 2)
        time.sleep(60)
    deadline = time.monotonic() + 10
    while set(Path().glob(sign)) <= before and time.monotonic() < deadline:
        time.sleep(0.002)
    time.sleep(rng.uniform(0, longest))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    print(saved)
sb.run("study.toml", "out")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a safe fork")
def test_a_sweep_killed_twenty_times_ends_as_one_never_interrupted(here):
    write("study.toml", SWEEP.replace("runs = 600", "runs = 8000"))
    done = subprocess.run(
        [sys.executable, write("killer.py", NO_PAGE + KILLER)], capture_output=True, timeout=400
    )
    assert done.returncode == 0, done.stderr.decode()
    assert len(set(done.stdout.split())) >= 10  # the kills fell at many stages of the work
    assert tables(here / "out") == tables(here / "whole")
    pd.testing.assert_frame_equal(sb.load("out").agents(), sb.load("whole").agents())


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
def test_ctrl_c_stops_cleanly_and_keeps_the_work(here):
    write("study.toml", SWEEP.replace("runs = 600", "runs = 500000"))
    with subprocess.Popen(
        [*COMMAND, "run", "study.toml", "--out", "out"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not chunks(here / "out") and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 130
    assert "same command goes on" in said
    assert "Traceback" not in said
