"""The page that Solara serves."""

from collections.abc import Callable
from typing import Any

import solara
from mesa.visualization import SolaraViz
from mesa.visualization.utils import update_counter

from socialbandits.dashboard import figures
from socialbandits.dashboard.model import Watched, controls

_ROUNDS_PER_FRAME = 25
chosen_label = solara.reactive("")


def _agents(model: Watched) -> dict[str, Any]:
    return {str(agent.label): agent for agent in model.social.agents}


def _chosen(model: Watched) -> Any:
    agents = _agents(model)
    return agents.get(chosen_label.value) or next(iter(agents.values()))


def _picture(name: str, draw: Callable[[Watched], Any]) -> Any:
    @solara.component
    def Picture(model: Watched) -> None:
        update_counter.get()  # redraws whenever the model has stepped
        if model.problem:
            solara.Error(model.problem) if name == "network" else solara.Text("")
            return
        with solara.Column(gap="0"):
            solara.Image(figures.as_png(draw(model)), width="100%", classes=[f"picture-{name}"])
            if name == "reasons":
                label = str(_chosen(model).label)
                solara.Select("Agent", list(_agents(model)), label, chosen_label.set, dense=True)

    return Picture


_PICTURES = [
    _picture("network", lambda model: figures.network(model, _chosen(model))),
    _picture("regret", figures.regret),
    _picture("shares", figures.shares),
    _picture("reasons", lambda model: figures.reasons(_chosen(model))),
]


@solara.component
def Page() -> None:
    # Made for each visitor, so that two browsers never step one model.
    settings = solara.use_memo(controls, [])
    model = solara.use_memo(lambda: Watched(**{k: v["value"] for k, v in settings.items()}), [])
    SolaraViz(
        model,
        components=_PICTURES,
        model_params=settings,
        name="socialbandits",
        play_interval=20,
        render_interval=_ROUNDS_PER_FRAME,
    )
