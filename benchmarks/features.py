"""What traits, wandering means and imperfect sight cost, for docs/speed.md.

python benchmarks/features.py           # writes the table
python benchmarks/features.py FOLDER    # only times a plain study here against that checkout
"""

import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from manual import DOCS, publish, table

import socialbandits as sb

TURNS = 15
PLAIN = {
    "network": {"kind": "loop", "agents": 20},
    "bandit": sb.Bernoulli(arms=10),
    "policy": sb.TargetUCB(),
    "runs": 1000,
    "workers": 1,
}
FEATURES = {
    "A drawn `c`, and a trait": {
        "policy": sb.TargetUCB(sb.Draw("uniform", low=1.6, high=2.4)),
        "traits": {"quality": sb.Draw("normal")},
    },
    "`drift = 0.01`": {"bandit": sb.Bernoulli(arms=10, drift=0.01)},
    "`redraw = 0.002`": {"bandit": sb.Bernoulli(arms=10, redraw=0.002)},
    "Sight with chance 0.5, error 0.05 and delay 5": {"observation": sb.Observation(0.5, 0.05, 5)},
    "Gaussian arms": {"bandit": sb.Gaussian(arms=10, sd=0.4)},
}
ON_REQUEST = """
import sys, socialbandits as sb
loop = {"kind": "loop", "agents": 20}
for _ in sys.stdin:
    sb.simulate(loop, sb.Bernoulli(arms=10), sb.TargetUCB(), runs=1000, workers=1)
    print(flush=True)
"""


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def time_over(job, plain):
    """The median over turns, so that a busy moment hits both alike. The first turn compiles."""
    return np.median([seconds(job) / seconds(plain) for _ in range(TURNS + 1)][1:])


def peak(options):
    tracemalloc.start()
    sb.simulate(**PLAIN | options | {"network": {"kind": "loop", "agents": 3}, "runs": 76})
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def features():
    rows = []
    for name, options in FEATURES.items():
        cost = time_over(partial(sb.simulate, **PLAIN | options), partial(sb.simulate, **PLAIN))
        growth = peak(options | {"rounds": 400_000}) / peak(options | {"rounds": 40_000})
        rows.append([name, f"{cost:.2f}×", f"{growth:.2f}×"])
        print(rows[-1], flush=True)
    publish("features", table(["With", "Time", "Memory at ten times the rounds"], rows))


def against(folder):
    def play(process):
        process.stdin.write(b"\n")
        process.stdout.readline()

    command = [sys.executable, "-W", "ignore", "-c", ON_REQUEST]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen(command, cwd=DOCS.parent, **pipes) as here,
        subprocess.Popen(command, cwd=folder, **pipes) as there,
    ):
        ratio = time_over(partial(play, here), partial(play, there))
    print(f"A plain study takes {ratio:.3f}× its time in {folder}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    against(Path(sys.argv[1])) if len(sys.argv) > 1 else features()
