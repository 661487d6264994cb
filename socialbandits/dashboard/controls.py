"""The sidebar. It shows only the controls that count."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import solara

from socialbandits.dashboard.choices import (
    NO_REWIRING,
    OWN,
    POLICIES,
    RULES,
    TOPOLOGIES,
    Choices,
    can_be_shown,
    offered,
)
from socialbandits.scenario.wording import setting_in_words
from socialbandits.world.rewiring import CANDIDATES


def condition_menu() -> list[dict[str, str]]:
    """Return the menu's entries: each condition of the scenario, then a setting of one's own."""
    menu = [
        {
            "value": label,
            "text": label
            if can_be_shown(each)
            else f"{label}: too large, with {each.setting.agents:,} agents",
        }
        for label, each in offered().conditions.items()
    ]
    return [*menu, {"value": OWN, "text": "A setting of your own"}]


@solara.component
def Controls(choices: Choices, on_choices: Callable[[Any], None]) -> None:
    """Show the sidebar, and pass each change to `on_choices`."""

    def bound(name: str) -> dict[str, Any]:
        """Return the arguments that tie a control to one field of the choices."""

        def change(value: Any) -> None:
            on_choices(lambda before: replace(before, **{name: value}))

        return {"value": getattr(choices, name), "on_value": change}

    def select(label: str, name: str, values: Any) -> None:
        solara.Select(label, values=list(values), dense=True, **bound(name))

    def slider(label: str, name: str, low: float, high: float, step: float) -> None:
        solara.Text(f"{label}: {getattr(choices, name):g}", classes=["value"])
        kind: Any = solara.SliderInt if isinstance(step, int) else solara.SliderFloat
        kind("", min=low, max=high, step=step, thumb_label=False, **bound(name))

    def pick_condition(label: str) -> None:
        on_choices(lambda before: before.with_condition(label))

    with solara.Column(classes=["controls"], gap="0"):
        if offered().conditions:
            menu = condition_menu()
            solara.v.Select(
                label="Condition",
                items=menu,
                v_model=choices.condition,
                on_v_model=pick_condition,
                dense=True,
            )
        solara.InputText("Seed", continuous_update=True, dense=True, **bound("seed"))
        if choices.condition != OWN:
            solara.Text(choices.condition, classes=["fact"], style={"font-weight": "bold"})
            for part, text in setting_in_words(
                offered().conditions[choices.condition].setting
            ).items():
                solara.Text(f"{part.capitalize()}: {text}.", classes=["fact"])
            return
        select("Topology", "topology", TOPOLOGIES)
        slider("Agents", "agents", 5, 100, 1)
        select("Policy", "policy", POLICIES)
        solara.InputText(
            "Arms: their means, or a count", continuous_update=True, dense=True, **bound("arms")
        )
        slider("Chance of a look", "chance", 0, 1, 0.05)
        slider("Chance of a mistake", "error", 0, 1, 0.01)
        slider("Delay of sight", "delay", 0, 50, 1)
        select("Rewiring rule", "rule", RULES)
        if choices.rule == NO_REWIRING:
            solara.Text("Choose a rewiring rule to add a recommender.", classes=["fact"])
            return
        select("Candidates (popular is a recommender)", "candidates", CANDIDATES)
        if choices.candidates == "popular":
            slider("Exponent of followers + 1", "exponent", -2, 4, 0.25)
        select("Moves", "moves", ["swap", "grow"])
