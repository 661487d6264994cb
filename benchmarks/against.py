"""Times this checkout against an earlier commit, in turns on one core. It only prints.

python benchmarks/against.py 0290936
"""

from timing import (  # isort: skip
    DECISIONS,
    first_and_second_time,
    in_turns,
    on_one_core,
    pace_of_extra_runs,
)

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial

import numpy as np
from manual import DOCS

RUNS = {"target-ucb": 1520, "ucb": 1520, "pooled-ucb": 1520, "epsilon-greedy": 1520}
RUNS |= {"thompson": 152, "kl-ucb": 76, "guarded-target-ucb": 380, "conformist": 380}
RUNS |= {"q-learner": 152}
TURNS = 21
ON_REQUEST = """
import hashlib, sys, socialbandits as sb
for line in sys.stdin:
    kind, runs = line.split()
    loop, policy = {"kind": "loop", "agents": 20}, sb.Policy.kinds()[kind]()
    result = sb.simulate(loop, sb.Bernoulli(arms=10), policy, runs=int(runs), workers=1)
    print(hashlib.sha256(result.agents()["regret"].to_numpy().tobytes()).hexdigest(), flush=True)
"""


def compare(what, unit, pairs):
    """`pairs` is [turn, (then, now)]."""
    then, now = np.median(pairs, axis=0)
    ratio = np.median([earlier / later for earlier, later in pairs])
    print(f"{what}: {then:.4g} {unit} then, {now:.4g} now; {ratio:.2f}× as fast", flush=True)


def play(player, request, digests):
    player.stdin.write(request)
    digests.add(player.stdout.readline())


def policies(folders):
    command = [sys.executable, "-W", "ignore", "-c", ON_REQUEST]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1, "text": True}
    with ExitStack() as stack:
        players = [stack.enter_context(subprocess.Popen(command, cwd=x, **pipes)) for x in folders]
        for kind, runs in RUNS.items():
            digests = set()
            jobs = [partial(play, player, f"{kind} {runs}\n", digests) for player in players]
            times = in_turns(*jobs, repeats=TURNS + 1)[1:]  # the first turn compiles
            assert len(digests) == 1, f"{kind} gives other regrets than it did"
            compare(kind, "ns", times / (runs * DECISIONS) * 1e9)


def commands(folders):
    def each(measure):
        return np.array([[measure(PYTHONPATH=str(x)) for x in folders] for _ in range(3)])

    first, second = each(first_and_second_time).transpose(2, 0, 1)
    compare("The README's example, with an empty cache", "s", first)
    compare("The same again", "s", second)
    compare("Extra runs from the command line", "ns", each(pace_of_extra_runs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, on_one_core():
        earlier, os.environ["SOCIALBANDITS_CACHE"] = f"{scratch}/earlier", f"{scratch}/cache"
        subprocess.run(["git", "clone", "-q", DOCS.parent, earlier], check=True)
        subprocess.run(["git", "-C", earlier, "checkout", "-q", sys.argv[1]], check=True)
        policies([earlier, DOCS.parent])
        commands([earlier, DOCS.parent])
