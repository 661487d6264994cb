"""The sentences, the figures and the page of a fit."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from socialbandits.errors import counted
from socialbandits.measures.contract import Picture
from socialbandits.report.tables import number, readable
from socialbandits.storage.files import slug
from socialbandits.tables.fits import column_of

Tables = Mapping[str, pd.DataFrame]

_OF_COMPARISON = {
    "log likelihood": "Of all the fitted choices; higher is better",
    "aic, bic": "Sums over players of −2 × the highest log-likelihood, plus a charge for each "
    "parameter; lower is better",
    "held out": "The log-likelihood of each player’s last quarter of choices, by a fit to the "
    "earlier ones; higher is better",
    "best by": "The players whom it fits best. Policies that tie share a player",
    "bic gap": "How far a player’s BIC lies above that of the first policy, on average, with a 95% "
    "interval that takes players as independent",
}
_OF_PARAMETERS = {
    "players": "Those on whose likelihood the parameter has any effect",
    "at a bound": "Players whose estimate stopped at a bound, and might go further",
    "not identified": "Players whose 95% interval spans all that lies between the bounds",
}
_OF_RECOVERY = {
    "median error": "How far the recovered value lies from the one that was simulated",
    "coverage": "How often the 95% interval held the simulated value",
    "rank correlation": "1 if the players come back in the right order, and 0 if in none",
}


def verdict(tables: Tables) -> str:
    table, fits = tables["comparison"], tables["fits"]
    best, players = table.iloc[0], len(fits) // len(table)
    if not np.isfinite(best["bic"]):
        return "Every policy rules out some choice that was made, so none can be called the best."
    each = np.exp(best["log_likelihood"] / (fits["choices"].sum() / len(table)))
    typical = f"It gives a typical choice the probability {each:.2f}."
    if len(table) == 1:
        return f"Only {best['policy']} was fitted. {typical}"
    return (
        f"{best['policy']} has the lowest BIC, and is the best for {best['best_by_bic']:.4g} of "
        f"{counted(players, 'player')}. {typical} {_lead_over(table.iloc[1])}{_on_held_out(table)}"
    )


def _on_held_out(table: pd.DataFrame) -> str:
    """One player's bad miss can decide a sum, so the count of players is given its say too."""
    in_sum, by_count = (
        table["policy"][(table[name] >= table[name].max() - 0.01).idxmax()]
        for name in ("held_out", "best_by_held_out")
    )
    if in_sum != by_count:
        return f" Held-out choices favour {in_sum} in sum, but {by_count} player by player."
    return f" Held-out choices favour {in_sum}." * (in_sum != table["policy"][0])


def _lead_over(rival: pd.Series) -> str:
    name, gap = rival["policy"], float(rival["bic_gap"])
    if gap in (0, np.inf):
        return f"{name} {'rules out a choice that was made' if gap else 'fits exactly as well'}."
    lead = f"Its lead over {name} is {number(gap)} for a player"
    if "bic_gap_low" not in rival:
        return f"{lead}."
    low, high = (float(rival[f"bic_gap_{end}"]) for end in ("low", "high"))
    return f"{lead} [{number(low)}, {number(high)}]{', which is inconclusive' * (low <= 0)}."


def comparison(tables: Tables) -> pd.DataFrame:
    shown = readable(tables["comparison"])
    if "bic gap" in shown:
        shown.loc[0, "bic gap"] = ""
    return shown if len(shown) > 1 else shown.iloc[:, :5]


def parameters(tables: Tables) -> pd.DataFrame:
    shown = readable(tables["parameters"])
    for name, ends in (("middle half", "quartile"), ("bounds", "bound")):
        low, high = (f"{end} {ends}" for end in ("lower", "upper"))
        shown[low] += " to " + shown.pop(high)
        shown = shown.rename(columns={low: name})
    return shown


def confusion(tables: Tables) -> pd.DataFrame:
    table = tables["confusion"]
    labels = table["fitted"].unique().tolist()
    shares = table["best_by_bic"].to_numpy().reshape(len(labels), -1).tolist()
    rows = [
        [label, *(number(x, share=True) for x in own)]
        for label, own in zip(labels, shares, strict=True)
    ]
    return pd.DataFrame(rows, columns=["simulated from", *labels])


def pictures_of(tables: Tables) -> Iterator[Picture]:
    from socialbandits.plots import fits as plots

    labels, fits = tables["comparison"]["policy"].tolist(), tables["fits"]
    if len(labels) > 1:
        figure = plots.comparison_figure(tables["comparison"])
        yield Picture("comparison", "Which policy fits best?", figure)
    if "best_arm" in tables:
        figure = plots.best_arm_figure(tables["best_arm"], labels)
        yield Picture("best-arm", "Do the fitted players choose as the people did?", figure)
    for place, (label, rows) in enumerate(tables["parameters"].groupby("policy", sort=False), 1):
        columns = {name: column_of(name) for name in rows["parameter"]}
        figure = plots.estimates_figure(fits[fits["policy"] == label], columns)
        yield Picture(f"estimates-{place}-{slug(label)}", f"Each player as {label}", figure)
    if len(tables.get("recovered", ())):
        figure = plots.recovery_figure(tables["recovered"])
        yield Picture("recovery", "Could these data tell the parameters?", figure)


def write_report(
    title: str, scope: str, notices: list[str], tables: Tables, place: Callable[[str], Path]
) -> None:
    from socialbandits.report.page import Section, save_figure, write_page

    pictures = {
        name: (heading, save_figure(figure, place, f"figures/{name}"))
        for name, heading, figure in pictures_of(tables)
    }

    def pictured(name: str, text: str = "", *table_and_terms: object) -> Section:
        heading, image = pictures.pop(name, ("How well does it fit?", None))
        return Section(heading, text, image, *table_and_terms)  # type: ignore[arg-type]

    text = f"{verdict(tables)} There are {scope}."
    sections = [pictured("comparison", text, comparison(tables), _OF_COMPARISON)]
    if "best-arm" in pictures:
        repeats = tables["best_arm"]["repeats"].iloc[0]
        text = (
            f"Each game was played again {repeats} times, by fitted players who saw one another "
            "and had rewards of their own. The band is where 95% of such repeats fall, so people "
            "who lie outside it do something that the policy does not."
        )
        sections.append(pictured("best-arm", text))
    if "recovery" in pictures:
        text = "Players were simulated with the fitted parameters, and were then fitted again."
        table = readable(tables["recovery"], ["coverage"])
        sections.append(pictured("recovery", text, table, _OF_RECOVERY))
    if len(tables.get("confusion", ())) > 1:
        text = "Of the players simulated from each policy, the share whom BIC gives to each policy."
        heading = "Could these data tell the policies apart?"
        sections.append(Section(heading, text, table=confusion(tables)))
    if len(table := tables["parameters"]):
        prior = {"prior": "The group’s median, and the range that holds 95% of such people"}
        terms = _OF_PARAMETERS | (prior if "prior" in table else {})
        text = "fits.csv has each player’s estimates, with their intervals and flags."
        sections.append(Section("Parameters", text, table=parameters(tables), terms=terms))
    sections += map(pictured, list(pictures))
    write_page(place("report.html"), title, notices, sections)
