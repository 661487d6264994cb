"""Builds all the data that is ever sent to a player, and to the host."""

import time
from typing import Any
from zlib import crc32

from socialbandits.lab.baselines import RUNS
from socialbandits.lab.game import PERSON, LabGame, Move
from socialbandits.lab.room import Room
from socialbandits.networks import Network

View = dict[str, Any]


def player_view(game: LabGame, seat: int) -> View:
    """Return what a player may know: own rewards, and neighbours' actions in finished rounds.

    The means and the regret are added only at the end.
    """
    details, done, own = game.seats[seat], game.finished_rounds, game.moves[seat]
    watched = sorted(details["watches"], key=lambda other: game.seats[other]["number"])
    view = {
        "number": details["number"],
        "buttons": game.buttons,
        "rounds": game.setup["rounds"],
        "finished_rounds": done,
        "handed_over": seat in game.handed_over,
        "own": [_own_move(game, move) for move in own],
        "neighbours": [
            {
                "number": game.seats[other]["number"],
                "buttons": "".join(map(game.button, game.moves[other][:done])),
            }
            for other in watched
        ],
    }
    if game.over:
        means = [game.setup["means"][arm] for arm in game.setup["arm_of_button"]]
        view["end"] = {"means": means, "regret": {"You": game.regret(own)} | details["yardsticks"]}
    return view


def _own_move(game: LabGame, move: Move) -> View:
    """Return what a player is shown of a move of their own seat."""
    shown: View = {"button": game.button(move), "win": move.reward > 0}
    if move.played_by != PERSON:
        shown["by_policy"] = "timed out" if move.timed_out else "handed over"
    return shown


def page_view(room: Room, number: int, seat: int, key: str) -> View:
    """Return all that a player's page needs. Only the window that holds the seat sees its play."""
    game, deadline = room.lab.games[number], room.deadline(number)
    view = {
        "stamp": stamp(room, number, seat, key),
        "name": game.seats[seat]["name"],
        "hold": _hold(game, seat, key),
        "closed": game.archived and not game.over,
        "rules": _rules(game, seat),
    }
    if view["hold"] != "yours":
        return view
    view |= player_view(game, seat)
    view["seconds_left"] = None if deadline is None else max(0, deadline - time.monotonic())
    if game.over:
        own = game.moves[seat]
        view["end"] |= {
            "runs": RUNS,
            "by_person": game.regret([move for move in own if move.played_by == PERSON]),
            "by_policy": game.regret([move for move in own if move.played_by != PERSON]),
            "target_ucb_here": room.target_ucb_regret(number, seat),
        }
    return view


def stamp(room: Room, number: int, seat: int, key: str) -> int:
    """Return a checksum that changes with `page_view`, but not with others' moves in a round."""
    game = room.lab.games[number]
    shown = (
        (game.finished_rounds, len(game.moves[seat]), seat in game.handed_over),
        (_hold(game, seat, key), game.archived, game.setup["instructions"], room.deadline(number)),
        game.over and room.target_ucb_regret(number, seat),
    )
    return crc32(ascii(shown).encode())


def _hold(game: LabGame, seat: int, key: str) -> str:
    """Return whether the seat is "yours", "taken" or "free", for the window with this key."""
    if game.is_held_by(seat, key):
        return "yours"
    return "taken" if game.has_joined(seat) else "free"


def _rules(game: LabGame, seat: int) -> View:
    """Return the facts from which a player's page words the rules."""
    watched = set(game.seats[seat]["watches"])
    watchers = {other for other, each in enumerate(game.seats) if seat in each["watches"]}
    return {
        "buttons": len(game.buttons),
        "rounds": game.setup["rounds"],
        "others": len(game.seats) - 1,
        "sees": len(watched),
        "seen_by": len(watchers),
        "is_mutual": watched == watchers,
        "time_limit": game.setup["time_limit"],
        "instructions": game.setup["instructions"],
    }


def host_view(room: Room, number: int) -> View:
    """Return what the host sees of a game: not which button is better, or who has which number."""
    game = room.lab.games[number]
    shown = ("network", "means", "rounds", "time_limit", "stand_in", "instructions")
    waiting = game.waiting_for()
    return {key: game.setup[key] for key in shown} | {
        "game": number,
        "has_own_labels": game.setup["network"] not in Network.kinds(),
        "finished_rounds": game.finished_rounds,
        "begun": game.begun,
        "archived": game.archived,
        "on_the_clock": game.is_on_the_clock,
        "paused": game.clock_runs is False,
        "seats": [
            {
                "name": details["name"],
                "label": details["label"],
                "sees": len(details["watches"]),
                "played_by": game.policy_in(seat) or PERSON,
                "link": None if details["policy"] else f"/play/{details['token']}",
                "waiting": seat in waiting and not game.policy_in(seat),
                "joined": game.has_joined(seat),
                "connected": room.is_connected(number, seat),
                "windows": game.windows[seat].number if seat in game.windows else 0,
                "timed_out": sum(move.timed_out for move in game.moves[seat]),
            }
            for seat, details in enumerate(game.seats)
        ],
    }
