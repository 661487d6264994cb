"""Times the process that drives a Dask cluster, for docs/findings/speed.md.

No machine at hand has 128 cores. So one worker has that many threads, and each sleeps for as long
as a chunk takes and then returns a real one. The driver sends, fetches and saves as it always does.
"""

import os
import tempfile
import time
import warnings
from pathlib import Path

import distributed
import numpy as np
from manual import publish, table

import socialbandits as sb
from socialbandits.results.chunks import ChunkFolder
from socialbandits.running.options import Options
from socialbandits.running.runner import open_runner
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation import plan
from socialbandits.study.simulation.play import play_study

THREADS, CHUNKS_PER_THREAD, REPEATS = (8, 128), 24, 3
LOOP = {"name": "loop", "policy": "target-ucb", "network": {"kind": "loop", "agents": 20}}


def loop_study(runs):
    return read_study({"runs": runs, "bandit": {"arms": 10}, "condition": [LOOP]})


def usual_chunk():
    """A chunk of a large study, how many runs it has, and the seconds that it takes."""
    condition = loop_study(10**6).conditions[0]
    _, task, *_ = plan.tasks_for(condition, "compiled", [], max(THREADS))
    play = task.for_runner(threads=1).call
    play(None)
    started = time.perf_counter()
    chunk = play(None)
    return chunk, len(task.runs), time.perf_counter() - started


def play_by_sleeping(chunk, seconds):
    plan.play_chunk = lambda *_: time.sleep(seconds) or chunk


def start_cluster(threads):
    """The scheduler and the worker are processes of their own, on this machine alone."""
    return distributed.SubprocessCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        n_workers=1,
        threads_per_worker=threads,
        scheduler_kwargs={"dashboard": False},
    )


def milliseconds_per_chunk(threads, chunk, runs, seconds):
    """Processor time in the driver and in the scheduler."""
    chunks = max(threads, 16) * CHUNKS_PER_THREAD
    with start_cluster(threads) as cluster, distributed.Client(cluster) as client:
        client.wait_for_workers(1)
        client.run(play_by_sleeping, chunk, seconds)

        def clocks():
            return np.array([time.process_time(), client.run_on_scheduler(time.process_time)])

        with tempfile.TemporaryDirectory() as folder:
            study, store, before = loop_study(chunks * runs), ChunkFolder(Path(folder)), clocks()
            with open_runner(Options(cluster=client), store) as runner:
                play_study(study, store, runner)
            return 1000 * (clocks() - before) / len(store.held(study.conditions[0]))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "error"
    chunk, runs, seconds = usual_chunk()
    times = [
        [milliseconds_per_chunk(n, chunk, runs, seconds) for n in THREADS] for _ in range(REPEATS)
    ]
    (few, _), (many, scheduler) = np.median(times, axis=0)
    rows = [
        ["Playing a chunk", f"{1000 * seconds:.0f} ms"],
        [f"The driver's time for a chunk, with {THREADS[0]} threads", f"{few:.1f} ms"],
        [f"The same with {THREADS[1]} threads", f"{many:.1f} ms"],
        [f"The scheduler's time for a chunk, with {THREADS[1]}", f"{scheduler:.1f} ms"],
        ["Cores that they can keep busy", f"{1000 * seconds / max(many, scheduler):.0f}"],
    ]
    print(text := table(["What", "Measured"], rows))
    publish("driver", text)
