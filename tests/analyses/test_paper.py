import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from math import sqrt

import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.analyses.paper import published
from socialbandits.policies.ucb import estimation_optimism, target_optimism
from socialbandits.scenario import human_data
from tests.helpers import shared, write

ONE = "single_humans/single_human_1_plays.csv"


def test_reproduce_agrees_with_the_paper_and_with_independent_values(cli, here, blank_figures):
    ran = cli("reproduce", "--human-data", shared("data/humans"))
    assert ran.code == 0
    assert "35 of 35 agree" in ran.err
    table = pd.read_csv("results/reproduce/comparison.csv").query("policy == 'target-ucb'")
    ours = table.query("figure != '3'")["ours"].tolist()
    expected = [20.7, 12.9, 7.9, 586, 153, 83.6, 9.3, 2.3, 4.85, 4.6, 1.9]
    assert ours == pytest.approx(expected, rel=0.03)
    assert (here / "results/reproduce/report.html").read_text("utf-8").count("<img") == 7


def test_our_copy_of_the_published_values_is_faithful():
    theirs = pd.read_csv(shared("data/published.csv"), dtype={"figure": str})
    columns = ["figure", "runs", "regret", "sd"]
    pd.testing.assert_frame_equal(published.published()[columns], theirs[columns])


@pytest.fixture
def serve(here, monkeypatch):
    """Points downloads at a server on loopback that serves a folder."""
    servers = []

    def start(folder):
        handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        monkeypatch.setattr(human_data, "SOURCE", f"http://127.0.0.1:{servers[-1].server_port}/")
        return servers[-1]

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(human_data, "cache_folder", lambda: here / "cache")
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_recordings_are_downloaded_once(serve, here):
    serve(shared("data/humans"))
    fetched = [human_data.fetch_recording(name) for name in human_data.CHECKSUMS]
    serve(here)
    assert human_data.fetch_recording(ONE) in fetched
    assert human_data.fetch_recording(ONE).read_bytes() == shared(f"data/humans/{ONE}").read_bytes()


def test_a_download_with_the_wrong_checksum_is_refused(serve, here):
    (here / "single_humans").mkdir()
    write(ONE, "Arm\nA\n")
    serve(here)
    with pytest.raises(sb.InputError, match="checksum is wrong"):
        human_data.fetch_recording(ONE)


def test_offline_the_rest_is_made_and_added_optimisms_fail_the_check(
    cli, serve, here, monkeypatch, blank_figures
):
    def added(self, mean, plays, watched, degree, log_t):
        estimation = sqrt(estimation_optimism(self.c, log_t, plays))
        return mean + estimation + sqrt(target_optimism(plays, watched, degree))

    serve(here)
    monkeypatch.setattr(sb.TargetUCB, "score", added)
    ran = cli("reproduce", "--runs", 100)
    assert ran.code == 1
    assert "Figures 4, A7, 5, A8 are left out" in ran.err
    assert "--human-data DIR" in ran.err
    verdicts = pd.read_csv("results/reproduce/comparison.csv").groupby("policy")["verdict"]
    assert set(verdicts.get_group("ucb")) == {"agrees"}
    assert verdicts.get_group("target-ucb").iloc[0] == "DISAGREES"


def test_replay_reports_each_person_and_the_group(cli, blank_figures):
    recording = write("game.csv", "Ann,Bo\nArm,Arm\n" + "A,B\n" * 7 + "B,B\n" * 3)
    lines = cli("replay", recording, "--means", 0.75, 0.25, "--runs", 20).out.splitlines()
    assert [line[:24].split() for line in lines[1:]] == [
        ["1:", "Ann", "1.50"],
        ["2:", "Bo", "5"],
        ["all,", "as", "a", "group", "3.25"],
    ]
