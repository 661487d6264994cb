import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from socialbandits.lab.database import Lab
from socialbandits.lab.room import Room
from socialbandits.lab.views import page_view, player_view
from tests.helpers import net
from tests.lab.helpers import drawn, eventually

FIRST_COLUMNS = "round player arm reward button played_by response_ms watches"


def test_a_player_is_sent_own_rewards_and_neighbours_finished_actions_only(lab):
    _, links = lab.add(network=net("chain", 3))
    lab.choose(links[1], 1, "B")
    assert lab.get(f"{links[0]}/state").json()["neighbours"][0]["buttons"] == ""
    lab.choose(links[2], 1)
    view, middle = lab.choose(links[0], 1).json(), lab.get(f"{links[1]}/state").json()
    assert view.pop("own")[0].keys() == {"button", "win"}
    assert view.pop("number") in (1, 2, 3)
    assert view == {
        "buttons": ["A", "B"],
        "rounds": 3,
        "finished_rounds": 1,
        "handed_over": False,
        "neighbours": [{"number": middle["number"], "buttons": "B"}],
    }


def test_until_the_end_no_reply_depends_on_means_seeds_or_others_rewards(here):
    """Two games differ in all that is secret, and seat 0 has the same luck in both."""
    first = drawn(3, "chain", means=(1.0, 0.0), rounds=4) | {"arm_of_button": [0, 1], "seed": 1}
    second = first | {"means": (1.0, 1.0), "arm_of_button": [1, 0], "seed": 2}
    second["seats"] = [seat | {"yardsticks": {"UCB": 9.0}} for seat in first["seats"]]
    told, others_won = [], []
    for name, setup, unseen in (("first", first, "A"), ("second", second, "B")):
        room = Room(Lab(here / name))
        game, replies = room.lab.games[room.lab.add_game(setup)], []
        room.lab.join(1, 0, "mine", False)
        for round_ in range(1, 5):
            for seat, button in ((2, unseen), (0, "A"), (1, "B")):
                replies.append([page_view(room, 1, 0, key) for key in ("mine", "another")])
                replies.append(player_view(game, 0))
                room.lab.choose(1, seat, round_, button, None)
        told.append(json.dumps(replies)), others_won.append(game.moves[1][0].reward)
        assert player_view(game, 0)["end"]["means"] == [1.0, setup["means"][1]]
        room.lab.close()
    assert others_won == [0, 1]
    assert told[0] == told[1]


def test_a_page_hears_of_news_but_not_of_a_move_in_the_open_round(lab):
    _, links = lab.add(network=net("clique", 3))
    asking = f"{links[0]}/view?window=w&known={lab.join(links[0]).json()['stamp']}"
    lab.choose(links[1], 1)
    assert lab.get(asking).status_code == 204
    asking = f"{links[0]}/view?window=w&known={lab.choose(links[0], 1, window='w').json()['stamp']}"
    assert lab.get(asking).status_code == 204
    lab.choose(links[2], 1)
    assert lab.get(asking).json()["finished_rounds"] == 1


def test_a_program_for_the_first_release_plays_a_game(lab):
    means = [0.75, 0.25]
    game, links = lab.add(network=net("clique", 3), policies={"2": "ucb"}, rounds=2, means=means)
    hosted = lab.games()[-1]
    assert hosted.items() >= {"rounds": 2, "finished_rounds": 0, "means": means}.items()
    assert [(s["label"], s["played_by"], s["waiting"]) for s in hosted["seats"]] == [
        ("0", "person", True),
        ("1", "person", True),
        ("2", "ucb", False),
    ]
    for seat, round_ in ((0, 1), (1, 1), (0, 2)):
        lab.choose(links[seat], round_, "A")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(lab.get, f"{links[0]}/state?after=1")
        other = lab.choose(links[1], 2, "B").json()["end"]
    ending = waiting.result().json()["end"]
    assert sorted(ending["means"], reverse=True) == means
    # A policy tries each arm once, as the second player did, and so loses the gap once.
    assert other["regret"] == {"You": 0.5, "Target-UCB": 0.5, "UCB": 0.5}
    assert ending["regret"] == other["regret"] | {"You": 2 * (0.75 - ending["means"][0])}
    columns = " ".join(lab.exported(game))
    assert columns == f"{FIRST_COLUMNS} seat_name graph_label timed_out window chance_A chance_B"


def test_repeats_and_wrong_rounds_never_play_twice_or_skip(lab):
    game, links = lab.add(network=net("clique", 2))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: lab.choose(links[0], 1, "AB"[n % 2]), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 4 + [409] * 4
    assert [lab.choose(links[seat], 2).status_code for seat in (0, 1)] == [409, 409]
    assert lab.exported(game)["round"].tolist() == [1]


def test_a_seat_is_played_from_one_window_at_a_time(lab):
    game, (link,) = lab.add(network=net("alone", 1))
    assert lab.view(link, "first")["hold"] == "free"
    lab.join(link, "first"), lab.choose(link, 1, window="first")
    assert lab.join(link, "second").status_code == 409
    assert lab.choose(link, 1, window="second").status_code == 409  # not taken for a repeat
    assert "own" not in lab.view(link, "second")
    assert len(lab.join(link, "second", take_over=True).json()["own"]) == 1
    assert lab.choose(link, 2, window="first").status_code == 409
    lab.choose(link, 2, window="second")
    assert lab.exported(game)["window"].tolist() == [1, 2]


def test_the_host_the_player_and_the_export_give_a_seat_one_name(lab):
    edges = {"kind": "edges", "edges": [["Ana", "=Ben"], ["=Ben", "Cy"]]}
    game, links = lab.add(network=edges)
    assert not any(seat["joined"] for seat in lab.games()[-1]["seats"])
    names = [lab.join(link).json()["name"] for link in links[:2]]
    seats = lab.games()[-1]["seats"]
    assert [seat["joined"] for seat in seats] == [True, True, False]
    assert [seat["name"] for seat in seats[:2]] == names
    lab.choose(links[0], 1, window="w")
    (row,) = lab.exported(game).itertuples()
    assert (row.seat_name, row.graph_label, seats[0]["label"]) == (names[0], "'=Ben", "=Ben")


def test_an_absent_players_seat_goes_to_a_policy_and_the_data_says_so(lab):
    game, links = lab.add(network=net("clique", 2))
    lab.join(links[1])
    for link, round_ in ((links[0], 1), (links[1], 1), (links[0], 2)):
        lab.choose(link, round_)
    assert lab.post(f"{game}/seats/1", json={"policy": "ucb"}).json()["finished_rounds"] == 2
    assert lab.choose(links[1], 3).status_code == 409
    number = lab.choose(links[0], 3).json()["number"]
    other = lab.exported(game).query(f"player != {number}")
    assert other["played_by"].tolist() == ["person", "ucb", "ucb"]
    assert not other["timed_out"].any()
    assert other["arm"].iloc[0] != other["arm"].iloc[1]  # it went on from the person's history

    eventually(lambda: lab.view(links[1])["end"]["target_ucb_here"])
    view, lost = lab.view(links[1]), 0.2 * (other["arm"] == "B").to_numpy()
    assert [move.get("by_policy") for move in view["own"]] == [None, *["handed over"] * 2]
    assert view["end"]["by_person"] == pytest.approx(lost[0])
    assert view["end"]["by_policy"] == pytest.approx(lost[1:].sum())


def test_an_archived_game_keeps_its_data_and_can_be_restored(lab):
    game, (link,) = lab.add(network=net("alone", 1))
    lab.choose(link, 1)
    lab.post(f"{game}/archive", json={"archived": True})
    assert "closed" in lab.choose(link, 2).json()["detail"]
    assert len(lab.exported(game)) == 1
    lab.post(f"{game}/archive", json={"archived": False})
    assert lab.choose(link, 2).json()["finished_rounds"] == 2


def test_the_hosts_text_is_fixed_once_someone_has_joined(lab):
    game, links = lab.add(instructions="A draft")
    assert lab.post(f"{game}/instructions", json={"text": "I agree."}).status_code == 200
    lab.join(links[0])
    assert lab.post(f"{game}/instructions", json={"text": "Other"}).status_code == 409
    assert lab.view(links[1])["rules"]["instructions"] == "I agree."


def test_tokens_open_only_their_own_door(lab):
    game, links = lab.add()
    token = links[0].rpartition("/")[2]
    for path in ("", "/games", "/games/1/export", "/sheet", "/form", "/qr?link=x"):
        assert lab.get(f"/host/{token}{path}").status_code == 404
    for path in ("archive", "clock", "instructions", "seats/0"):
        assert lab.post(f"/host/{token}/games/1/{path}", json={}).status_code == 404
    assert lab.get(lab.host.replace("host", "play", 1) + "/state").status_code == 404
    assert lab.choose(links[0], 1, seat=1).status_code == 422
    assert not any(link[6:] in lab.join(links[0]).text for link in links[1:])
    assert lab.exported(game).empty


def test_a_proxy_may_pass_on_any_name_since_only_a_key_opens_anything(lab):
    headers = {"host": "your.server", "origin": "https://your.server"}
    assert lab.get(f"{lab.host}/games", headers=headers).status_code == 200
    for path in ("/", "/host", "/host/games", "/play", "/openapi.json"):
        reply = lab.get(path, headers=headers)
        assert (reply.status_code, lab.host[6:] in reply.text) == (404, False)


@pytest.mark.parametrize("path", ["/", "/play/typo", "/host/é", "/play", "/a/b/c"])
def test_a_wrong_address_gets_a_page(lab, path):
    reply = lab.get(path)
    assert reply.status_code == 404
    assert reply.headers["content-type"].startswith("text/html")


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
        b'{"window": "\\ud800"}',
        b'{"time_limit": NaN}',
        b'{"network": {"kind": "file", "path": "x"}}',
        b'{"network": {"kind": "loop", "agents": 1000000}}',
        b'{"policies": {"0": "x.py:Y"}}',
        b'{"stand_in": "x.py:Y"}',
    ],
    ids=lambda body: repr(body[:24]),
)
def test_oversized_and_malformed_requests_get_a_4xx(lab, body):
    game, links = lab.add()
    of_player = [f"{links[0]}/{path}" for path in ("choice", "join")]
    of_game = [f"{game}/{path}" for path in ("archive", "clock", "instructions")]
    for path in (*of_player, *of_game, f"{lab.host}/games", f"{lab.host}/form"):
        reply = lab.post(path, content=body, headers={"content-type": "application/json"})
        assert 400 <= reply.status_code < 500
