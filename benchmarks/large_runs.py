"""Times Ctrl-C, and sets the dry run's estimate beside the time taken, for docs/findings/speed.md.

python benchmarks/large_runs.py              # all studies, and the page
python benchmarks/large_runs.py kl-ucb       # only prints the studies whose names hold that
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tomli_w
from manual import publish, table

COMMAND = [sys.executable, "-m", "socialbandits", "run", "study.toml"]
SECONDS = {"second": 1, "minute": 60}
MOMENTS = (0.2, 0.45, 0.7)  # the shares of its time at which a study is interrupted


def study(policy, agents, arms, rounds, runs):
    network = {"kind": "barabasi-albert", "agents": agents}
    condition = {"name": "a", "policy": policy, "network": network}
    return {"rounds": rounds, "runs": runs, "bandit": {"arms": arms}, "condition": [condition]}


STUDIES = {
    "`target-ucb`, 40,000 agents, 250 arms": [study("target-ucb", 40_000, 250, 1000, 1)],
    "`target-ucb`, 1,000,000 agents, 10 arms": [study("target-ucb", 1_000_000, 10, 500, 1)],
    "`target-ucb`, 200 agents, 5,000 arms": [study("target-ucb", 200, 5000, 10_000, 1)],
    "`kl-ucb`, 40,000 agents, 250 arms": [study("kl-ucb", 40_000, 250, 300, 1)],
    "`thompson`, 20 agents, 10,000 runs": [study("thompson", 20, 10, 1000, 10_000)],
    "Mesa, 200 agents, 50 arms": [study("target-ucb", 200, 50, 700, 8), "--engine", "mesa"],
}


def start(folder, out, *flags):
    """In a group of its own, so that Ctrl-C reaches its workers too, as in a terminal."""
    return subprocess.Popen(
        [*COMMAND, "--out", out, *flags],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def seconds_to_stop(process, after):
    time.sleep(after)
    asked = time.perf_counter()
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    return time.perf_counter() - asked


def measure(scenario, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(tomli_w.dumps(scenario))
        said = start(folder, "whole", *flags, "--dry-run").communicate()[0].decode()
        number, unit = re.search(r"about (\d+) (second|minute)", said).groups()
        began = time.perf_counter()
        assert start(folder, "whole", *flags).wait() == 0
        took = time.perf_counter() - began
        stops = [seconds_to_stop(start(folder, f"{at}", *flags), at * took) for at in MOMENTS]
    return f"{int(number) * SECONDS[unit]} s", f"{took:.0f} s", f"{max(stops):.2f} s"


if __name__ == "__main__":
    rows = []
    for name, arguments in STUDIES.items():
        if all(word in name for word in sys.argv[1:]):
            rows.append([name, *measure(*arguments)])
            print(*rows[-1], sep=" | ", flush=True)
    if len(sys.argv) == 1:
        publish("large runs", table(["Study", "Dry run says", "Takes", "Ctrl-C takes"], rows))
