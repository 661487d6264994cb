import subprocess
import sys
import time

import pytest

import socialbandits as sb
from tests.helpers import COMMAND, write
from tests.servers import free_port, running

distributed = pytest.importorskip("distributed")

POLICY = """\
import socialbandits as sb

def bonus(watched, plays):
    return 0.3 * watched / (watched + 4 * plays)

class Mine(sb.Policy):
    def score(self, mean, watched, plays):
        return mean + bonus(watched, plays)
"""
STUDY = """\
runs = 3000
bandit = { arms = 5 }
sweep = { seed = [0, 1, 2] }
[[condition]]
name = "mine"
policy = "mine.py:Mine"
network = { kind = "file", path = "g.csv" }
"""


def test_a_cluster_that_loses_a_worker_gives_the_same_summary(here):
    write("mine.py", POLICY), write("study.toml", STUDY)
    write("g.csv", "".join(f"{n},{(n * n + 1) % 20}\n" for n in range(20)))
    sb.run("study.toml", "local")
    port, python = free_port(), [sys.executable, "-m"]
    address, elsewhere = f"tcp://127.0.0.1:{port}", here / "elsewhere"
    elsewhere.mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [*python, "distributed.cli.dask_scheduler", "--port", str(port), *local]
    worker = [
        *python,
        "distributed.cli.dask_worker",
        address,
        "--no-nanny",
        "--nthreads",
        "1",
        *local,
    ]
    with (
        running(scheduler, port, cwd=elsewhere),
        running(worker, cwd=elsewhere) as doomed,
        running(worker, cwd=elsewhere),
        distributed.Client(address) as client,
    ):
        client.wait_for_workers(2, timeout=90)
        with running([*COMMAND, "run", "study.toml", "--out", "out", "--cluster", address]) as run:
            while len(list(here.glob("out/chunks/*/*.npz"))) < 4 and run.poll() is None:
                time.sleep(0.02)
            doomed.kill()
            done_at_kill = len(list(here.glob("out/chunks/*/*.npz")))
            assert run.wait(200) == 0
        assert done_at_kill < len(list(here.glob("out/chunks/*/*.npz")))
        assert (here / "out/summary.csv").read_bytes() == (here / "local/summary.csv").read_bytes()
        assert (
            sb.run("study.toml", runs=9, cluster=client)
            .summary()
            .equals(sb.run("study.toml", runs=9).summary())
        )


def test_a_condition_travels_without_its_files(here):
    from socialbandits.running.plan import Task
    from socialbandits.running.workers import _parcels
    from socialbandits.scenario.parse import read_study

    files = write("mine.py", POLICY), write("g.csv", "1,2\n2,3\n"), write("study.toml", STUDY)
    condition = read_study("study.toml").conditions[0]
    write("parcel", _parcels([Task(condition, range(2), "compiled")])[condition])
    for path in files:
        path.unlink()
    script = (
        "from socialbandits.running.workers import play_parcel\n"
        "chunk = play_parcel(open('parcel', 'rb').read(), range(2), 'compiled')\n"
        "print(chunk['agent/regret'].shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"(2,", b"3)"]
