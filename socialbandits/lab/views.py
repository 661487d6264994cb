"""All that is ever sent to a player, and to the host."""

from string import ascii_uppercase
from typing import Any

from socialbandits.lab.game import PERSON, Game


def player_view(game: Game, seat: int) -> dict[str, Any]:
    """Own rewards and neighbours' actions in finished rounds; the rest only at the end."""
    details, done, own = game.seats[seat], game.finished_rounds, game.moves[seat]
    watched = sorted(details["watches"], key=lambda other: game.seats[other]["number"])
    view = {
        "number": details["number"],
        "buttons": list(ascii_uppercase[: len(game.setup["means"])]),
        "rounds": game.setup["rounds"],
        "finished_rounds": done,
        "handed_over": seat in game.minds,
        "own": [{"button": game.button(move), "win": move.reward > 0} for move in own],
        "neighbours": [
            {
                "number": game.seats[other]["number"],
                "buttons": "".join(game.button(move) for move in game.moves[other][:done]),
            }
            for other in watched
        ],
    }
    if game.over:
        means = [game.setup["means"][arm] for arm in game.setup["arm_of_button"]]
        view["end"] = {"means": means, "regret": {"You": game.regret(seat)} | details["yardsticks"]}
    return view


def host_view(number: int, game: Game) -> dict[str, Any]:
    """It leaves out which button is better and who has which number, so it can be shown."""
    waiting = game.waiting_for()
    return {
        "game": number,
        "rounds": game.setup["rounds"],
        "finished_rounds": game.finished_rounds,
        "means": game.setup["means"],
        "seats": [
            {
                "label": details["label"],
                "played_by": game.minds[seat].policy.kind if seat in game.minds else PERSON,
                "link": None if details["policy"] else f"/play/{details['token']}",
                "waiting": seat in waiting and seat not in game.minds,
            }
            for seat, details in enumerate(game.seats)
        ],
    }
