"""Ways to time things, which the speed benchmarks share. Import it before NumPy."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import socialbandits as sb

COMMAND = [sys.executable, "-m", "socialbandits"]
ARMS, LOOP = sb.Bernoulli(arms=10), {"kind": "loop", "agents": 20}
DECISIONS = 20 * 1000  # in one run on the loop
README_EXAMPLE = """
import networkx as nx, socialbandits as sb
result = sb.simulate(nx.karate_club_graph(), sb.Bernoulli([0.6, 0.4]), sb.TargetUCB(), runs=500)
result.summary(), result.plot()
"""
# A fresh small parent, since a child's peak memory starts from its parent's.
_MEASURE = (
    "import os, subprocess as s, sys, time; t = time.perf_counter();"
    "_, status, used = os.wait4(s.Popen(sys.argv[1:], stdout=-3, stderr=-3).pid, 0);"
    "assert not status; print(time.perf_counter() - t, used.ru_maxrss)"
)


def in_turns(*jobs, repeats):
    """Seconds, as [repeat, job]. The jobs take turns, so that a busy moment hits them alike."""
    times = np.empty((repeats, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        started = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - started
    return times


def fastest(*jobs, repeats=3):
    return in_turns(*jobs, repeats=repeats).min(axis=0)


def shown(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


@contextmanager
def on_one_core():
    """This process and those that it starts. Only Linux can be told to."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def ours(network, runs, rounds=1000, workers=1, bandit=ARMS, policy=None, **options):
    how = {"rounds": rounds, "runs": runs, "workers": workers, **options}
    return partial(sb.simulate, network, bandit, policy or sb.TargetUCB(), **how)


def process(*command, **environment):
    """Seconds and peak megabytes of a command, in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        said = subprocess.check_output(
            [sys.executable, "-c", _MEASURE, *map(str, command)],
            cwd=folder,
            env=os.environ | environment,
        )
    return float(said.split()[0]), int(said.split()[1]) / (1e6 if sys.platform == "darwin" else 1e3)


def command_line(condition, runs=1, rounds=1000, **environment):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.toml"
        path.write_text(
            f'[bandit]\narms = 10\n[[condition]]\nname = "a"\npolicy = "target-ucb"\n{condition}'
        )
        return process(*COMMAND, "run", path, "--runs", runs, "--rounds", rounds, **environment)


def first_and_second_time(**environment):
    """Seconds for the README's example, in a new process, starting from an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        how = environment | {"SOCIALBANDITS_CACHE": cache}
        return [process(sys.executable, "-c", README_EXAMPLE, **how)[0] for _ in range(2)]


def pace_of_extra_runs(**environment):
    """Nanoseconds for each decision that 20,000 more runs on the loop add to the command."""
    loop = 'network = { kind = "loop", agents = 20 }'
    few, many = (command_line(loop, runs, **environment)[0] for runs in (2000, 22_000))
    return (many - few) / (20_000 * DECISIONS) * 1e9
