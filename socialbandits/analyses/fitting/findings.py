"""The sentences, the tables and the figures of a fit."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from socialbandits.analyses.fitting.tables import column_of
from socialbandits.errors import counted
from socialbandits.results.files import slug
from socialbandits.results.report.formatting import estimate_in, number, readable, with_interval
from socialbandits.results.report.picture import Picture
from socialbandits.stats.differences import rests_on_too_few

Tables = Mapping[str, pd.DataFrame]


def verdict(tables: Tables) -> str:
    """Return the sentences that say which policy fits best, and how surely."""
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
        f"{counted(players, 'player')}. {typical} {_lead_over(table.iloc[1], players)}"
        f"{_other_rivals(table, players)}{_on_held_out(table)}"
    )


def _on_held_out(table: pd.DataFrame) -> str:
    """Return a sentence if held-out choices favour another policy than BIC does.

    One player's bad miss can decide a sum, so the count of players is given its say too.
    """
    in_sum, by_count = (
        table["policy"][(table[name] >= table[name].max() - 0.01).idxmax()]
        for name in ("held_out", "best_by_held_out")
    )
    if in_sum != by_count:
        return f" Held-out choices favour {in_sum} in sum, but {by_count} player by player."
    return f" Held-out choices favour {in_sum}." if in_sum != table["policy"][0] else ""


def _lead_over(rival: pd.Series, players: int) -> str:
    """Return a sentence on the best policy's lead in BIC over a rival."""
    name, gap = rival["policy"], float(rival["bic_gap"])
    if gap in (0, np.inf):
        return f"{name} {'rules out a choice that was made' if gap else 'fits exactly as well'}."
    if "bic_gap_low" not in rival:
        return f"Its lead over {name} is {number(gap)}, which one player leaves inconclusive."
    lead = estimate_in(rival, "bic_gap")
    doubt = ", which is inconclusive" if is_in_doubt(rival, players) else ""
    return f"Its lead over {name} is {with_interval(lead)} for a player{doubt}."


def is_in_doubt(rival: pd.Series, players: int) -> bool:
    """Return whether the best policy has a lead over a rival, and that lead is inconclusive."""
    gap = estimate_in(rival, "bic_gap")
    return 0 < gap.value < np.inf and (not gap.low > 0 or rests_on_too_few(gap, players))


def _other_rivals(table: pd.DataFrame, players: int) -> str:
    """Return a sentence naming any policies after the second that are not ruled out.

    A larger gap can be a less certain one.
    """
    close = [
        rival["policy"]
        for _, rival in table.iloc[2:].iterrows()
        if "bic_gap_low" in rival and is_in_doubt(rival, players)
    ]
    return f" Against {' and '.join(close)}, its lead is inconclusive." if close else ""


def comparison(tables: Tables) -> pd.DataFrame:
    """Return the table that compares the policies, rounded for reading."""
    shown = readable(tables["comparison"])
    if "bic gap" in shown:
        shown.loc[0, "bic gap"] = ""
    return shown if len(shown) > 1 else shown.iloc[:, :5]


def parameters(tables: Tables) -> pd.DataFrame:
    """Return the table of parameters, rounded for reading."""
    shown = readable(tables["parameters"])
    for name, ends in (("middle half", "quartile"), ("bounds", "bound")):
        low, high = (f"{end} {ends}" for end in ("lower", "upper"))
        shown[low] += " to " + shown.pop(high)
        shown = shown.rename(columns={low: name})
    return shown


def confusion(tables: Tables) -> pd.DataFrame:
    """Return a readable table of how often players simulated from each policy are given to each."""
    table = tables["confusion"]
    labels = table["fitted"].unique().tolist()
    shares = table["best_by_bic"].to_numpy().reshape(len(labels), -1).tolist()
    rows = [
        [label, *(number(x, share=True) for x in own)]
        for label, own in zip(labels, shares, strict=True)
    ]
    return pd.DataFrame(rows, columns=["simulated from", *labels])


def pictures_of(tables: Tables) -> Iterator[Picture]:
    """Yield the figures of a fit."""
    from socialbandits.analyses.fitting import figures as plots

    labels, fits = tables["comparison"]["policy"].tolist(), tables["fits"]
    if len(labels) > 1:
        figure = plots.comparison_figure(tables["comparison"])
        yield Picture(
            "comparison", "Which policy fits best?", figure, shows=("bic", "aic", "held out")
        )
    if "best_arm" in tables:
        figure = plots.best_arm_figure(tables["best_arm"], labels)
        text = (
            f"Each game was played again {tables['best_arm']['repeats'].iloc[0]} times, by fitted "
            "players in the people’s seats, with rewards of their own. 95% of such repeats stay "
            "inside the band from start to end, so people who leave it probably do something that "
            "the policy does not."
        )
        yield Picture("best-arm", "Do the fitted players choose as the people did?", figure, text)
    for place, (label, rows) in enumerate(tables["parameters"].groupby("policy", sort=False), 1):
        columns = {name: column_of(name) for name in rows["parameter"]}
        figure = plots.estimates_figure(fits[fits["policy"] == label], columns)
        yield Picture(f"estimates-{place}-{slug(label)}", f"Each player as {label}", figure)
    if len(tables.get("recovered", ())):
        figure = plots.recovery_figure(tables["recovered"])
        text = "Players were simulated with the fitted parameters, and were then fitted again."
        yield Picture("recovery", "Could these data tell the parameters?", figure, text)
