import io
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.lab.database import Lab
from socialbandits.lab.design import Design
from tests.helpers import COMMAND, net, write
from tests.servers import free_port, running

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")


@contextmanager
def serving(database, *options, port=None):
    """Gives the server's process, a client, and the path of the host's page."""
    port = port or free_port()
    command = [*COMMAND, "lab", "--db", database, "--port", port, *options]
    with (
        running(command, port, stdout=subprocess.PIPE, text=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client,
        server.stdout,
    ):
        yield server, client, server.stdout.readline().strip().partition(str(port))[2]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("lab") / "lab.sqlite", "--games", 0) as (_, client, host):
        yield client, host


def new_game(lab, **design):
    client, host = lab
    game = client.post(f"{host}/games", json={"rounds": 3} | design).json()
    return f"{host}/games/{game['game']}", [seat["link"] for seat in game["seats"]]


def choose(client, link, round_, button="A"):
    return client.post(f"{link}/choice", json={"round": round_, "button": button, "response_ms": 5})


def exported(client, game):
    return pd.read_csv(io.StringIO(client.get(f"{game}/export").text))


def test_a_player_is_sent_own_rewards_and_neighbours_finished_actions_only(lab):
    client, (_, links) = lab[0], new_game(lab, network=net("chain", 3))
    choose(client, links[1], 1, "B")
    assert client.get(f"{links[0]}/state").json()["neighbours"][0]["buttons"] == ""
    choose(client, links[2], 1)
    view, middle = choose(client, links[0], 1).json(), client.get(f"{links[1]}/state").json()
    assert view.pop("own")[0].keys() == {"button", "win"}
    assert view.pop("number") in (1, 2, 3)
    assert view == {
        "buttons": ["A", "B"],
        "rounds": 3,
        "finished_rounds": 1,
        "handed_over": False,
        "neighbours": [{"number": middle["number"], "buttons": "B"}],
    }


def test_repeats_and_wrong_rounds_never_play_twice_or_skip(lab):
    client, (game, links) = lab[0], new_game(lab, network=net("clique", 2))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: choose(client, links[0], 1, "AB"[n % 2]), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 4 + [409] * 4
    assert [choose(client, links[seat], 2).status_code for seat in (0, 1)] == [409, 409]
    assert exported(client, game)["round"].tolist() == [1]


def test_tokens_open_only_their_own_door(lab):
    (client, host), (game, links) = lab, new_game(lab)
    token = links[0].rpartition("/")[2]
    for path in (
        f"/host/{token}",
        f"/host/{token}/games",
        f"/host/{token}/games/1/export",
        "/host/é",
        "/",
    ):
        assert client.get(path).status_code == 404
    assert client.get(host.replace("host", "play", 1) + "/state").status_code == 404
    assert (
        client.post(f"{links[0]}/choice", json={"round": 1, "button": "A", "seat": 1}).status_code
        == 422
    )
    assert not any(link[6:] in client.get(f"{links[0]}/state").text for link in links[1:])
    assert exported(client, game).empty


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[" * 20_000,
        b"x" * 100_000,
        b"\xff\xfe",
        b'{"round": NaN, "button": "A"}',
        b'{"round": 1, "button": ""}',
        b'{"round": 1, "button": "C"}',
        b'{"round": 1e99, "button": "\\ud800"}',
        b'{"network": {"kind": "file", "path": "x"}}',
        b'{"network": {"kind": "loop", "agents": 1000000}}',
        b'{"policies": {"0": "x.py:Y"}}',
    ],
    ids=lambda body: repr(body[:24]),
)
def test_oversized_and_malformed_requests_get_a_4xx(lab, body):
    (client, host), (_, links) = lab, new_game(lab)
    for path in (f"{links[0]}/choice", f"{host}/games"):
        reply = client.post(path, content=body, headers={"content-type": "application/json"})
        assert 400 <= reply.status_code < 500


def test_an_absent_players_seat_goes_to_a_policy_and_the_data_says_so(lab):
    client, (game, links) = lab[0], new_game(lab, network=net("clique", 2))
    for link, round_ in ((links[0], 1), (links[1], 1), (links[0], 2)):
        choose(client, link, round_)
    assert client.post(f"{game}/seats/1", json={"policy": "ucb"}).json()["finished_rounds"] == 2
    assert choose(client, links[1], 3).status_code == 409
    number = choose(client, links[0], 3).json()["number"]
    other = exported(client, game).query(f"player != {number}")
    assert other["played_by"].tolist() == ["person", "ucb", "ucb"]
    assert other["arm"].iloc[0] != other["arm"].iloc[1]  # it went on from the person's history


def test_the_better_button_and_the_numbers_are_drawn_for_each_game():
    setups = [Design(rounds=2).draw() for _ in range(80)]
    assert {setup["arm_of_button"][0] for setup in setups} == {0, 1}
    assert {setup["seats"][0]["number"] for setup in setups} == {1, 2, 3, 4}


def test_policy_seats_play_as_simulated_agents_do(here):
    setup = Design(policies=dict.fromkeys("0123", "target-ucb")).draw()
    with closing(Lab(here / "lab.sqlite")) as opened:
        game = opened.games[opened.add_game(setup)]
    result = sb.simulate(
        net("clique", 4),
        sb.Bernoulli([0.6, 0.4]),
        sb.TargetUCB(),
        rounds=100,
        runs=1,
        seed=setup["seed"],
    )
    assert [[move.arm for move in own] for own in game.moves] == result.history().actions.T.tolist()


def test_every_acknowledged_click_survives_kill_9(here):
    options, seen = ["--people", 1, "--agents", 3, "--rounds", 9], []
    for first in (1, 4, 7):
        with serving("lab.sqlite", *options) as (server, client, host):
            (game,) = client.get(f"{host}/games").json()["games"]
            link = game["seats"][0]["link"]
            assert client.get(f"{link}/state").json()["own"] == seen
            for round_ in range(first, first + 3):
                view = choose(client, link, round_, "AB"[round_ % 2]).json()
            server.kill()
            seen = view["own"]
    assert len(seen) == 9
    assert set(view["end"]["regret"]) == {"You", "Target-UCB", "UCB"}


def test_other_databases_are_left_alone(here):
    with closing(sqlite3.connect("other.sqlite")) as other:
        other.execute("CREATE TABLE mine (x)")
    Lab(here / "new.sqlite").close()
    with closing(sqlite3.connect("new.sqlite")) as newer:
        newer.execute("PRAGMA user_version = 2")
    write("text.sqlite", "notes " * 99)
    for name, message in (
        ("other", "some other database"),
        ("new", "newer"),
        ("text", "cannot use"),
    ):
        with pytest.raises(sb.InputError, match=message):
            Lab(here / f"{name}.sqlite")


@pytest.mark.parametrize("command", ["lab", "dashboard"])
def test_without_its_extra_a_command_says_how_to_install_it(cli, monkeypatch, command):
    monkeypatch.setattr("socialbandits.api.serving.find_spec", lambda name: None)
    assert f'pip install ".[{command}]"' in cli(command).err


def test_four_browsers_finish_a_game_that_replays_to_the_regrets_shown(lab, browser, cli):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    client, host = lab
    hosting = browser.new_page()
    hosting.goto(f"{client.base_url}{host}")
    expect(hosting.locator("#policy option")).not_to_have_count(0)
    games = len(client.get(f"{host}/games").json()["games"])
    hosting.fill("[name=rounds]", "6")
    hosting.click("text=Add a game")
    links = hosting.locator(f"#game-{games + 1} td a")
    expect(links).to_have_count(4)
    pages = [browser.new_page(viewport={"width": 360, "height": 640}) for _ in range(4)]
    for page, link in zip(pages, links.all_inner_texts(), strict=True):
        page.goto(link)
    for round_ in range(1, 7):
        for seat, page in enumerate(pages):
            expect(page.locator("#heading")).to_contain_text(f"round {round_} of 6")
            button = "AB"[round_ <= seat]
            if seat == 0:
                page.keyboard.press(button.lower())
            else:
                page.get_by_role("button", name=button).dblclick(force=True)
        if round_ == 3:
            expect(pages[1].locator("#outcome")).to_have_text(re.compile("✓ Win!|✗ Loss"))
            pages[1].reload()
    shown = {}
    for page in pages:
        expect(page.locator("#heading")).to_contain_text("over")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        shown[page.inner_text("#heading")[7]] = float(
            page.locator("#regret td").nth(1).inner_text()
        )
    with hosting.expect_download() as download:
        hosting.click(f"#game-{games + 1} >> text=Export")
    download.value.save_as("game.csv")
    lines = cli("replay", "game.csv", "--means", 0.6, 0.4, "--runs", 2).out.splitlines()[1:5]
    assert {line.split()[2]: float(line.split()[3]) for line in lines} == shown
    assert len(set(shown.values())) == 4
    assert pd.read_csv("game.csv")["response_ms"].notna().all()
