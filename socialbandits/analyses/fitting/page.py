"""The page of a fit."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from socialbandits.analyses.fitting import findings
from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.people import Method
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.page import (
    Place,
    Section,
    figure_section,
    table_section,
)
from socialbandits.results.report.sentences import INCONCLUSIVE, Finding
from socialbandits.results.report.table_layout import Table
from socialbandits.scenario.wording import in_words
from socialbandits.study.report.setup import HEADING

_MEANINGS = {
    "log likelihood": "Of all the fitted choices; higher is better",
    "bic": "The sum over players of −2 × the highest log-likelihood, plus ln(choices) for each "
    "parameter; lower is better",
    "aic": "As BIC, but it charges 2 for each parameter",
    "held out": "The log-likelihood of each player’s last quarter of choices, by a fit to the "
    "earlier ones; higher is better",
    "best by aic": "The players whom it fits best by AIC. A tie goes to the simpler policy",
    "best by bic": "The same, by BIC",
    "best by held out": "The same, by held-out choices",
    "bic gap": "How far a player’s BIC lies above that of the first policy, on average. The 95% "
    "intervals hold all at once, and count each game as one draw; with a single game, or where "
    "people may have played alone, they are about the players",
    "players": "Those on whose likelihood the parameter has any effect",
    "median": "Of those players’ estimates",
    "middle half": "Where the middle half of their estimates lie",
    "bounds": "The range that was searched",
    "at a bound": "Players whose estimate stopped at a bound, and might go further",
    "not identified": "Players whose 95% interval spans all that lies between the bounds",
    "reward unit": "The reward that counts as 1 for this parameter",
    "prior": "The median of the group’s prior",
    "simulated": "How many players were simulated and fitted again",
    "median error": "How far the recovered value lies from the one that was simulated",
    "coverage": "How often the 95% interval held the simulated value",
    "rank correlation": "1 if the players come back in the right order, and 0 if in none",
}
_NETWORKS = {
    "listed": "as the recording or its graph gives it",
    "together": "everyone in a game sees everyone else",
    "alone": "everyone played alone",
}


def setup_of(name: str, games: Games, candidates: Sequence[Candidate], method: Method) -> Section:
    """Return the section that says what was fitted to what, and how."""
    prior = (
        "under a prior that is learnt from all players"
        if method.with_prior
        else "by maximum likelihood"
    )
    means = {game.means for game in games.games}
    facts = {
        "recording": f"{name}, with {games}",
        "arms": in_words(tuple(games.arm_names))
        + (f", with means {in_words(*means)}" if len(means) == 1 and games.has_means else ""),
        "network": _NETWORKS[games.company]
        if any(each.is_social for each in candidates)
        else "none of these policies watches others",
        "method": f"each player is fitted {prior}",
        "seed": str(method.seed),
    }
    if games.reward_scale not in (None, 1):
        facts["rewards"] = f"multiplied by {in_words(games.reward_scale)}, as are any means"
    rows = pd.DataFrame(
        {
            "policy": each.label,
            "kind": each.policy.kind,
            "fitted": ", ".join(each.free) or "nothing",
            "held": ", ".join(
                f"{x} = {in_words(getattr(each.policy, x))}"
                for x in each.numbers
                if x not in each.free
            )
            or "nothing",
        }
        for each in candidates
    )
    return Section(HEADING, facts=facts, tables=[Table(rows, folds=False)])


def _with_table(section: Section, rows: pd.DataFrame, keys: int = 1) -> Section:
    """Return the section with a table added, and the meanings of its columns."""
    table = Table(rows, keys=keys, folds=False)
    return replace(
        table_section(section.heading, section.text, _MEANINGS, table), image=section.image
    )


def _comparison(tables: findings.Tables) -> pd.DataFrame:
    """Return the table of policies, with each gap in BIC marked if it is inconclusive."""
    shown, table = findings.comparison(tables), tables["comparison"]
    if "bic_gap_low" in table and "bic gap" in shown:
        players = len(tables["fits"]) // len(table)
        is_close = [findings.is_in_doubt(rival, players) for _, rival in table.iterrows()]
        shown.loc[is_close, "bic gap"] += f" {INCONCLUSIVE}"
    return shown


def sections_of(tables: findings.Tables, setup: Section, place: Place) -> list[Section]:
    """Save the figures of a fit, and return the sections of its page."""
    pictures = {
        each.name: figure_section(each, place, _MEANINGS) for each in findings.pictures_of(tables)
    }
    shown = pictures.pop(next(iter(pictures))) if pictures else Section("")
    lead = replace(shown, findings=[Finding([findings.verdict(tables)])])
    sections = [setup, _with_table(Section("How well each policy fits"), _comparison(tables))]
    if "best-arm" in pictures:
        sections.append(pictures.pop("best-arm"))
    if "recovery" in pictures:
        rows = readable(tables["recovery"], ["coverage"])
        sections.append(_with_table(pictures.pop("recovery"), rows, 2))
    if len(tables.get("confusion", ())) > 1:
        text = "Of the players simulated from each policy, the share whom BIC gives to each policy."
        table = Table(findings.confusion(tables), folds=False)
        sections.append(Section("Could these data tell the policies apart?", text, tables=[table]))
    if len(tables["parameters"]):
        text = "fits.csv has each player’s estimates, with their intervals and flags."
        sections.append(_with_table(Section("Parameters", text), findings.parameters(tables), 2))
    return [lead, *sections, *pictures.values()]
