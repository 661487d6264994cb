"""The page that Solara serves: the controls, beside the stage that stage.vue draws."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import solara

from socialbandits.dashboard.choices import first_choices
from socialbandits.dashboard.controls import Controls
from socialbandits.dashboard.player import Playback


@solara.component_vue("stage.vue")
def Stage(
    frame: dict, edges: dict, menu: list, is_stale: bool, event_order: Callable[[dict], None]
) -> None:
    """Draw the network, the charts and the buttons, by the template in stage.vue."""
    pass


@solara.component
def Layout(children: list) -> None:
    """Lay the page out without the bar and margins that Solara would add."""
    solara.Div(children=children)


@solara.component
def Page() -> None:
    """Show one visitor's controls and run."""
    # Made for each visitor, so that two browsers never step one model.
    choices, set_choices = solara.use_state(solara.use_memo(first_choices, []))
    player = solara.use_memo(lambda: Playback(choices), [])
    frame, set_frame = solara.use_state(solara.use_memo(player.frame, []))

    def obey(order: dict[str, Any]) -> None:
        """Carry out an order from the page, and send back a new frame."""
        match order["do"]:
            case "advance":
                player.advance(order["speed"], order["until"])
            case "toggle":
                player.toggle()
            case "step":
                player.step()
            case "pick":
                player.pick(order["agent"])
            case "reset":
                player.reset(choices)
        set_frame(player.frame(order["number"]))

    solara.Title("socialbandits")
    solara.Style(Path(__file__).with_name("page.css").read_text("utf-8"))
    with solara.Div(classes=["page"]):
        Controls(choices, set_choices)
        shown: Any = {"frame": frame, "edges": player.edges(), "menu": player.menu()}
        Stage(**shown, is_stale=choices != player.choices, event_order=obey)
