import asyncio
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from socialbandits.lab.game import OutOfTurn
from socialbandits.lab.room import Room
from tests.helpers import ROOT, net
from tests.lab.helpers import drawn, eventually, serving


def makers(game):
    return [[(move.played_by, move.timed_out) for move in own] for own in game.moves]


@pytest.mark.parametrize("order", list(permutations(["click", "repeat", "time-out", "again"])))
def test_of_a_click_and_a_time_out_in_one_commit_only_the_first_plays(stored, order):
    stored.add_game(drawn(1, "alone", time_limit=60)), stored.join(1, 0, "w", False)
    room, click, time_out = Room(stored), (stored.choose, 1, 0, 1, "A", 5), (stored.time_out, 1, 1)
    changes = {"click": click, "repeat": click, "time-out": time_out, "again": time_out}

    async def race():
        racing = [room.change(*changes[name]) for name in order]
        return dict(zip(order, await asyncio.gather(*racing, return_exceptions=True), strict=True))

    replies, clicked = asyncio.run(race()), changes[order[0]] is click
    assert makers(stored.games[1]) == [[("person", False) if clicked else ("target-ucb", True)]]
    assert [isinstance(replies[name], OutOfTurn) for name in ("click", "repeat")] == [
        not clicked
    ] * 2


def test_clicks_at_the_deadline_count_exactly_when_they_are_accepted(lab):
    def race(delay):
        game, (link,) = lab.add(network=net("alone", 1), rounds=2, time_limit=1)
        lab.join(link)
        for round_ in (1, 2):
            view = lab.view(link)
            if view["finished_rounds"] < round_:
                time.sleep(max(0, view["seconds_left"] + delay))
            yield lab.choose(link, round_, window="w").status_code
        yield lab.exported(game)

    delays = [-1.5, *(ms / 1000 for ms in range(-12, 4)), 0.5]
    with ThreadPoolExecutor(len(delays)) as pool:
        races = list(pool.map(lambda delay: list(race(delay)), delays))
    for *codes, table in races:
        assert table["round"].tolist() == [1, 2]
        assert codes == [409 if late else 200 for late in table["timed_out"]]
        assert (table["played_by"] != "person").tolist() == table["timed_out"].tolist()
    assert {code for *codes, _ in races for code in codes} == {200, 409}


def test_a_click_that_waited_on_a_stalled_server_is_in_time(lab):
    game, (link,) = lab.add(network=net("alone", 1), rounds=1, time_limit=2)
    left = lab.join(link).json()["seconds_left"]
    with ThreadPoolExecutor(1) as pool:
        lab.process.send_signal(signal.SIGSTOP)
        click = pool.submit(lab.choose, link, 1, window="w")
        time.sleep(left + 1)
        lab.process.send_signal(signal.SIGCONT)
        assert click.result().status_code == 200
    assert lab.exported(game)["played_by"].tolist() == ["person"]


def test_the_time_for_which_a_page_holds_still_is_not_taken_from_the_player(stored):
    stored.add_game(drawn(1, "alone", time_limit=60)), stored.join(1, 0, "w", False)

    async def time_given():
        room, before = Room(stored), time.monotonic()
        room.note_presence(1, 0)
        return room.deadline(1) - before

    script = (ROOT / "socialbandits/lab/static/player.js").read_text("utf-8")
    held_ms = int(re.search(r"SUSPENSE_MS = (\d+)", script)[1])
    assert asyncio.run(time_given()) >= 60 + held_ms / 1000


def test_a_request_that_waits_for_news_is_woken_by_the_rounds_last_move(stored, monkeypatch):
    monkeypatch.setattr("socialbandits.lab.room._LONGEST_WAIT_SECONDS", None)
    stored.add_game(drawn(2))

    async def play():
        room = Room(stored)
        waiting = asyncio.create_task(room.wait_for_news(1))
        await room.change(stored.choose, 1, 0, 1, "A", None)
        assert not waiting.done()
        await room.change(stored.choose, 1, 1, 1, "A", None)
        await asyncio.wait_for(waiting, 60)

    asyncio.run(play())


def test_the_clock_waits_for_all_to_join_and_obeys_the_host(lab):
    game, links = lab.add(network=net("clique", 3), policies={"2": "ucb"}, time_limit=600)
    assert lab.join(links[0]).json()["seconds_left"] is None
    assert 0 < lab.join(links[1]).json()["seconds_left"] <= 600.5
    lab.post(f"{game}/clock", json={"runs": False})
    assert lab.view(links[0])["seconds_left"] is None
    lab.post(f"{game}/clock", json={"runs": True})
    assert lab.view(links[0])["seconds_left"] > 0
    lab.post(f"{game}/archive", json={"archived": True})
    assert lab.view(links[0])["seconds_left"] is None


def test_an_empty_room_does_not_play_its_game_out(lab):
    _, (link,) = lab.add(network=net("alone", 1), time_limit=1)
    lab.join(link)
    eventually(lambda: lab.games()[-1]["finished_rounds"])
    time.sleep(2)
    assert lab.games()[-1]["finished_rounds"] == 1


def test_a_restart_keeps_the_time_limit_and_what_it_has_decided(here):
    options = ["--people", 2, "--rounds", 3, "--time-limit", 2, "--policy", "ucb"]
    with serving("lab.sqlite", *options) as lab:
        game, (quick, slow) = lab.paths(lab.games()[0])
        lab.join(quick), lab.choose(quick, 1), lab.join(slow)
        eventually(lambda: lab.games()[0]["finished_rounds"])
        lab.choose(quick, 2)
    with serving("lab.sqlite") as lab:
        assert "time for round 1 had run out" in lab.choose(slow, 1, window="w").json()["detail"]
        time.sleep(3)
        assert lab.games()[0]["finished_rounds"] == 1  # nobody has come back yet
        lab.view(quick)
        eventually(lambda: lab.games()[0]["finished_rounds"] == 2)
        assert [lab.choose(slow, n, window="w").status_code for n in (2, 3)] == [409, 200]
        table = lab.exported(game).query(f"seat_name == '{lab.view(slow)['name']}'")
    assert table["played_by"].tolist() == ["ucb", "ucb", "person"]
    assert table["timed_out"].tolist() == [True, True, False]
