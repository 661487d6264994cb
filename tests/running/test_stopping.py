"""Ctrl-C and killed workers. How soon they take effect is in benchmarks/large_runs.py."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from unittest.mock import Mock

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.core.threads import ThreadPool, halt_flag, interruptibly
from socialbandits.networks import random
from socialbandits.readers.graphs import direction
from socialbandits.running import local
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation import plan
from socialbandits.study.simulation.chunk import open_batch
from tests.helpers import SMALL, TWO_ARMS, write
from tests.servers import running

ENDLESS = """\
import signal, socialbandits as sb

class Endless(sb.Policy):
    opening = False

    def score(self, key):
        print("scoring")
        while key != -1:
            key = (5 * key + 1) % 1024
        return float(key)

signal.signal(signal.SIGINT, signal.default_int_handler)
sb.simulate(None, sb.Bernoulli(arms=2), Endless())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
def test_ctrl_c_does_not_wait_for_machine_code_to_return(here):
    command = [sys.executable, "-u", write("script.py", ENDLESS)]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "scoring\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")


def as_a_task(job):
    list(local.on_threads([Mock(call=lambda *_: job())], 1, None))


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
@pytest.mark.parametrize("wait_for", [interruptibly, as_a_task])
def test_ctrl_c_is_not_lost_when_it_fails_to_wake_the_main_thread(wait_for):
    stopped, gave_up = threading.Event(), threading.Event()

    def job():
        time.sleep(0.3)  # lets the main thread fall asleep
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        if not stopped.wait(30):
            gave_up.set()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            wait_for(job)
    finally:
        stopped.set()
        signal.signal(signal.SIGINT, before)
    assert not gave_up.is_set()


@pytest.mark.parametrize(("agents", "threads"), [(20, 1), (20_000, 2)])
def test_the_kernel_stops_playing_once_it_is_halted(here, agents, threads):
    write("study.toml", SMALL.replace("agents = 5", f"agents = {agents}"))
    batch = open_batch(read_study("study.toml").conditions[1], range(1), "compiled", threads)
    started = threading.Event()

    def play_when_halted():
        started.set()
        while not halt_flag()[0]:
            pass
        batch.advance(np.array([60]))

    with ThreadPool(1) as pool:
        future = pool.submit(play_when_halted)
        started.wait()
    with pytest.raises(CancelledError):
        future.result()
    assert not batch.plays().any()


def test_large_graphs_are_drawn_and_read_where_ctrl_c_need_not_wait(here, monkeypatch):
    threads = []

    def watched(function):
        def call(*arguments, **keywords):
            threads.append(threading.current_thread().name)
            return function(*arguments, **keywords)

        return call

    monkeypatch.setattr(random, "_compiled", lambda fill, own=random._compiled: watched(own(fill)))
    monkeypatch.setattr(direction, "build_graph", watched(direction.build_graph))
    assert random.BarabasiAlbert(400_003).sample.edges == 1_200_000
    assert sb.read_graph(write("g.csv", "1,2\n2,3\n"), directed=False).edges == 2
    assert threads == ["socialbandits"] * 2


class Doomed(sb.SocialBanditModel):
    def step(self):
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
def test_a_worker_process_that_is_killed_is_explained(monkeypatch):
    monkeypatch.setattr(plan, "_WORTH_A_PROCESS", 0)
    with pytest.raises(sb.InputError, match=r"killed, most likely for lack of memory.*Nothing was"):
        sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2, workers=2, model_class=Doomed)
