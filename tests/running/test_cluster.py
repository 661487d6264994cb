import os
import re
import subprocess
import sys
import threading
import time

import pytest

import socialbandits as sb
from socialbandits.running import cluster, tasks
from socialbandits.running.tasks import Task, call_in_worker, pack
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation import plan
from tests.helpers import COMMAND, COMMAND_WITHOUT_PAGE, SMALL, TWO_ARMS, write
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

ALONE = {"name": "alone", "policy": "ucb"}
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def scheduler(port, **options):
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", port, *LOCAL]
    return running(command, port, **options)


def worker(address, **options):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
    return running([*command, "--nthreads", 1, *LOCAL], **options)


def saved(folder):
    return len(list(folder.glob("chunks/*/*.npz")))


def wait_for_chunks(folder, count, run):
    while saved(folder) < count and run.poll() is None:
        time.sleep(0.02)


def test_a_cluster_that_loses_a_worker_gives_the_same_summary(here, without_figures):
    write("mine.py", POLICY), write("study.toml", STUDY)
    write("g.csv", "".join(f"{n},{(n * n + 1) % 20}\n" for n in range(20)))
    sb.run("study.toml", "local")
    port, elsewhere = free_port(), here / "elsewhere"
    address = f"tcp://127.0.0.1:{port}"
    elsewhere.mkdir()
    with (
        scheduler(port, cwd=elsewhere),
        worker(address, cwd=elsewhere) as doomed,
        worker(address, cwd=elsewhere),
        distributed.Client(address) as client,
    ):
        client.wait_for_workers(2, timeout=90)
        arguments = ["run", "study.toml", "--out", "out", "--cluster", address]
        with running([*COMMAND_WITHOUT_PAGE, *arguments]) as run:
            wait_for_chunks(here / "out", 4, run)
            doomed.kill()
            done_at_kill = saved(here / "out")
            assert run.wait(200) == 0
        assert done_at_kill < saved(here / "out")
        assert (here / "out/summary.csv").read_bytes() == (here / "local/summary.csv").read_bytes()
        assert (
            sb.run("study.toml", runs=9, cluster=client)
            .summary()
            .equals(sb.run("study.toml", runs=9).summary())
        )


def test_a_condition_travels_without_its_files(here):
    files = write("mine.py", POLICY), write("g.csv", "1,2\n2,3\n"), write("study.toml", STUDY)
    condition = read_study("study.toml").conditions[0]
    write("payload", pack(condition))
    assert b"1,2\n2,3" not in pack(condition)
    for path in files:
        path.unlink()
    script = (
        "from socialbandits.running.tasks import Task, call_in_worker\n"
        "from socialbandits.study.simulation.chunk import play_chunk\n"
        "task = Task(play_chunk, None, (range(2), 'compiled', 1), 0, '')\n"
        "chunk = call_in_worker(open('payload', 'rb').read(), task)\n"
        "print(chunk['agent/regret'].shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"(2,", b"3)"]


@pytest.mark.parametrize(("lost", "said"), [(0, "scheduler at .* was lost"), (1, "lack of memory")])
def test_a_cluster_says_what_it_waits_for_and_what_it_lost(here, lost, said):
    write("study.toml", SMALL.replace("runs = 6", "runs = 500000").replace("60", "1000"))
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    impatient = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    command = [*COMMAND, "run", "study.toml", "--out", "out", "--cluster", address]
    with (
        scheduler(port, env=impatient) as first,
        running(command, stderr=subprocess.PIPE, text=True) as run,
    ):
        first_said = next(line for line in run.stderr if not line.startswith("Compiling"))
        waits = f"no workers, so the work waits for one. Start one with `dask worker {address}`"
        assert waits in first_said
        with worker(address) as second:
            wait_for_chunks(here / "out", 1, run)
            (first, second)[lost].kill()
            error = run.communicate(timeout=120)[1]
    assert run.returncode == 1
    assert re.search(f"error: .*{said}.*the same command goes on from what was saved", error)
    assert "Traceback" not in error
    assert saved(here / "out")


def test_the_driver_follows_each_chunk_once(client, monkeypatch):
    followed, update = [], distributed.as_completed.update

    def record(self, futures):
        followed.extend((id(self), future.key) for future in futures)
        update(self, futures)

    monkeypatch.setattr(distributed.as_completed, "update", record)
    monkeypatch.setattr(plan, "MOST_RUNS", 1)
    study = (None, TWO_ARMS, sb.UCB())
    found = sb.simulate(*study, rounds=5, runs=100, cluster=client).summary()
    assert found.equals(sb.simulate(*study, rounds=5, runs=100).summary())
    assert len(followed) == 100
    assert len({queue for queue, _ in followed}) == 1


def test_workers_that_join_later_get_work(client, monkeypatch):
    """No task ends until 70 run at once, which is more than were first sent."""
    together = threading.Barrier(70, timeout=60)
    monkeypatch.setattr(cluster, "_COUNT_EVERY", 0)
    monkeypatch.setattr(plan, "play_chunk", lambda *_: {"place": together.wait()})
    driver = cluster.Cluster(client)
    assert 4 * driver.threads() < 70
    client.cluster.worker_spec["late"] = {
        "cls": distributed.Worker,
        "options": client.cluster.new_spec["options"] | {"nthreads": 128},
    }
    client.cluster.worker_spec.pop(0)
    client.cluster.sync(client.cluster._correct_state)
    condition = read_study({"bandit": {"arms": 2}, "condition": [ALONE]}).conditions[0]
    runs = [
        plan.PlayTask(condition, range(run, run + 1), "compiled").for_runner(1) for run in range(70)
    ]
    assert len(list(driver.run(runs, lambda _: None))) == 70


def test_a_cluster_that_lacks_a_module_or_a_folder_is_told_so(client, monkeypatch):
    monkeypatch.setattr(tasks, "_unpack", lambda _: __import__("my_policies"))
    with pytest.raises(sb.InputError, match=r"cannot import my_policies.*Nothing was saved"):
        sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2, cluster=client)


def test_what_is_neither_a_client_nor_an_address_is_refused(client):
    for given in (8786, client.cluster):
        with pytest.raises(sb.InputError, match=r"give a dask\.distributed\.Client"):
            sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2, cluster=given)


def test_a_worker_of_another_version_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "__version__", "0.1")
        payload = pack(read_study({"bandit": {"arms": 2}, "condition": [ALONE]}).conditions[0])
    with pytest.raises(sb.InputError, match=r"a worker has socialbandits .*; install 0\.1 there"):
        call_in_worker(payload, Task(print, None, (), 0, ""))
