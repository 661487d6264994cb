"""From people's choices to a model: which policy are they playing?"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.fitting import findings as report
from socialbandits.analyses.fitting import population, tables
from socialbandits.analyses.fitting.candidates import Candidate, candidates_of
from socialbandits.analyses.fitting.estimates import Prior, Problem
from socialbandits.analyses.fitting.likelihood import Likelihood
from socialbandits.analyses.fitting.payoffs import Payoffs, payoffs_of
from socialbandits.analyses.fitting.people import (
    Fitted,
    Method,
    fit_fully,
    learn_prior,
    problems_of,
)
from socialbandits.analyses.fitting.population_file import can_be_named, population_files
from socialbandits.analyses.fitting.priors import check_enough_for_a_prior, check_enough_for_each
from socialbandits.analyses.fitting.recording import Recording, as_recording
from socialbandits.analyses.fitting.recovery import recover
from socialbandits.analyses.fitting.requirements import check_range, check_suits, unit_of
from socialbandits.analyses.fitting.sharing import Team
from socialbandits.analyses.fitting.simulation import repeats_for, simulated
from socialbandits.analyses.fitting.simulation_tables import best_arm_table, recovery_tables
from socialbandits.errors import notify, require, unknown
from socialbandits.results.claims import Work, identity_of
from socialbandits.results.files import write_bytes, write_csv
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.report.formatting import as_text, readable
from socialbandits.study.analysis import options_from
from socialbandits.study.simulation.plan import count_workers
from socialbandits.world.policy import Policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ALWAYS_WRITTEN = ("fits.csv", "comparison.csv", "parameters.csv", "report.html")
_OF_RECOVERY = ("recovery", "recovered", "confusion")


class Fit:
    """Policies fitted to each person in a recording. `fit` returns one."""

    def __init__(
        self,
        recording: Recording,
        candidates: list[Candidate],
        method: Method,
        workers: int,
        progress: bool,
    ) -> None:
        self._name, self._method, self._team = recording._name, method, (workers, progress)
        games, self._notices = recording._games, recording.notices
        for each in candidates:
            check_suits(each, games)
        self._games = games if any(each.is_social for each in candidates) else games.unwatched()
        # The search, and all that is simulated, counts rewards in this unit.
        self._unit = unit_of(games, candidates)
        self._scaled = self._games.in_units_of(self._unit)
        self._candidates = [each.for_the_search(self._unit) for each in candidates]
        for each in self._candidates:
            check_range(each, self._scaled)
        self._payoffs, said = payoffs_of(self._games)
        self._say(*said)
        self._problems: list[Problem] = []
        self._fits: dict[str, Fitted] = {}
        self._tables: dict[str, pd.DataFrame] = {}
        self._priors: dict[str, Prior] = {}

    def __repr__(self) -> str:
        parts = [f"{self._name}: {self._games}", as_text(report.comparison(self._tables))]
        if len(self._tables["parameters"]):
            parts.append(as_text(report.parameters(self._tables)))
        if len(recovery := self._tables.get("recovery", ())):
            parts.append(as_text(readable(recovery, ["coverage"])))
        if len(self._tables.get("confusion", ())) > 1:
            parts.append(as_text(report.confusion(self._tables)))
        return "\n\n".join([*parts, report.verdict(self._tables)])

    @property
    def notices(self) -> list[str]:
        """What was assumed, or deserves care."""
        return list(self._notices)

    def summary(self) -> pd.DataFrame:
        """A row for each policy, the lowest BIC first: the table `"comparison"`."""
        return self.table("comparison")

    def table(self, name: str = "fits") -> pd.DataFrame:
        """Any table by the name of its file.

        `"fits"` has a row for each person and policy, and `"parameters"` sums those up.
        `"best_arm"` sets people beside their simulated selves. After `recover=True`, there are
        also `"recovery"`, `"recovered"` and `"confusion"`.
        """
        if name == "best_arm":
            require(self._payoffs, "the best arm is not known; give the recording means")
            doubt = self._payoffs[0].doubt
            require(not doubt, f"the best arm is not known: {doubt}")
            return self._all_tables[name].copy()
        if name not in self._tables:
            require(name not in _OF_RECOVERY, f'for the table "{name}", fit with recover=True')
            raise unknown("table", name, [*self._tables, "best_arm"])
        return self._tables[name].copy()

    def population(self, policy: str | None = None, *, new: bool = False) -> Policy:
        """The fitted people as one policy, to be played on any network.

        Args:
            policy: Its name in the tables; by default the one with the lowest BIC.
            new: Draw others like them, from the group's prior. By default each agent is one of
                the people, and nobody comes twice until all have come.
        """
        found, notices = self._population(self._fit_of(policy), new)
        notify(*notices)
        return found

    def plot(self, ax: "Axes | None" = None, *, policy: str | None = None) -> "Axes":
        """Draw people's share of the best arm beside that of their fitted selves.

        Args:
            ax: Where to draw; by default a new figure.
            policy: Its name in the tables; by default the one with the lowest BIC.
        """
        from socialbandits.analyses.fitting.figures import draw_best_arm
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        table, label = self.table("best_arm"), self._fit_of(policy).candidate.label
        draw_best_arm(ax := given_or_new(ax), table[table["policy"] == label])
        legend(ax)
        return legible(ax)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, to restyle or save."""
        from socialbandits.results.report.fonts import by_name

        return by_name(report.pictures_of(self._all_tables))

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the tables as CSV files, with the figures, the report and the population."""
        with claim(Path(folder), self._work, overwrite) as claimed:
            self._write(claimed)

    @property
    def _knows_arms(self) -> bool:
        return bool(self._payoffs) and not self._payoffs[0].doubt

    def _say(self, *notices: str) -> None:
        notify(*(new := [each for each in dict.fromkeys(notices) if each not in self._notices]))
        self._notices += new

    @cached_property
    def _scaled_payoffs(self) -> list[Payoffs]:
        scaled = {id(each): each for each in self._payoffs}  # games may share theirs
        scaled = {key: each.in_units_of(self._unit) for key, each in scaled.items()}
        return [scaled[id(each)] for each in self._payoffs]

    def _fit(self) -> None:
        games, method, unit = self._scaled, self._method, self._unit
        self._problems = problems_of(games, method.seed)
        with Team(*self._team) as team:
            fits = [fit_fully(team, each, self._problems, method) for each in self._candidates]
            self._fits = {each.candidate.label: each for each in fits}
            shown = [each.for_the_recording(unit) for each in fits]
            table = tables.fits_table(games, [each.turns for each in self._problems], shown, unit)
            self._say(*(notice for each in fits for notice in each.notices))
            self._say(*tables.cautions(table, fits))
            self._tables = {
                "fits": table,
                "comparison": tables.comparison_table(table, fits, games.may_be_alone),
                "parameters": tables.parameters_table(shown, unit),
            }
            if method.recovers:
                found = recover(team, fits, games, self._scaled_payoffs, method)
                self._tables |= recovery_tables(games, [x.for_the_recording(unit) for x in found])

    @cached_property
    def _all_tables(self) -> dict[str, pd.DataFrame]:
        """Simulating takes a while, so it waits until it is asked for."""
        if not self._knows_arms:
            return self._tables
        how, repeats = (self._scaled, self._scaled_payoffs), repeats_for(self._games)
        with Team(*self._team) as team:
            team.doing = "Simulating"
            played = {
                label: simulated(team, each, *how, repeats, self._method.seed)
                for label, each in self._fits.items()
            }
        return self._tables | {"best_arm": best_arm_table(*how, played)}

    def _fit_of(self, policy: str | None) -> Fitted:
        label = self._tables["comparison"]["policy"][0] if policy is None else policy
        if not isinstance(label, str) or label not in self._fits:
            raise unknown("fitted policy", label, self._fits)
        return self._fits[label]

    def _population(self, fitted: Fitted, new: bool) -> tuple[Policy, list[str]]:
        why = population.why_no_population(fitted)
        require(not why, f"there is no population, since {why}")
        notices: list[str] = []
        prior = self._prior_of(fitted) if new and fitted.candidate.free else None
        unit = self._unit_of_population(fitted)
        if unit == 1:
            fitted = fitted.for_the_recording(self._unit)
        if prior:
            found = population.people_like_them(fitted, prior)
        else:
            found, notices = population.these_people(fitted)
        scale = (self._games.reward_scale or 1) / unit
        if scale != 1 and fitted.candidate.learns_from_rewards:
            notices.append(f"their parameters are for arms that pay the rewards × {scale:g}")
        return found, notices

    def _unit_of_population(self, fitted: Fitted) -> float:
        """Return the amount that is 1 on its arms. A win is, so that it can play Bernoulli arms."""
        are_wins = self._payoffs and self._payoffs[0].outcomes == (0, self._unit)
        return self._unit if are_wins or fitted.candidate.keeps_unit_of_search else 1.0

    def _prior_of(self, fitted: Fitted) -> Prior:
        label = fitted.candidate.label
        if not fitted.prior and label not in self._priors:
            check_enough_for_each(fitted.candidate, fitted.estimates)
            with Team(*self._team) as team:
                likelihood = Likelihood(fitted.candidate, self._problems[0].turns)
                prior, said = learn_prior(team, likelihood, self._problems, self._method)
            self._priors[label] = prior
            self._say(*said)
        return fitted.prior or self._priors[label]

    def _population_files(self) -> dict[str, bytes]:
        fitted = self._fit_of(None)
        if why := population.why_no_population(fitted):
            self._say(f"population.toml is not written, since {why}")
            return {}
        if not (self._knows_arms and can_be_named(fitted.candidate)):
            why = "the policy is not in a file" if self._knows_arms else "the arms are not known"
            self._say(f"population.toml is not written, since {why}; use population() in Python")
            return {}
        lengths = [game.first + len(game.arms) - 1 for game in self._games.games]
        payoffs = self._payoffs[lengths.index(max(lengths))]
        arms = population.bandit_like(payoffs.in_units_of(self._unit_of_population(fitted)))
        files: dict[str, bytes] = {}
        for new in (False, True) if fitted.prior else (False,):
            name = "new-" * new + "population.toml"
            policy, notices = self._population(fitted, new)
            files |= population_files(name, fitted.candidate, policy, notices, arms, max(lengths))
        return files

    @cached_property
    def _work(self) -> Work:
        policies = [(each.label, each.policy.content(), each.free) for each in self._candidates]
        identity = identity_of("fit", self._games.content(), policies, self._method)
        return Work({identity: 1}, _ALWAYS_WRITTEN)

    def _write(self, folder: ResultFolder) -> None:
        from socialbandits.analyses.fitting.page import setup_of, write_report

        title, found = f"Policies fitted to {self._name}", self._all_tables
        populations = self._population_files()
        with folder.writing(title=title, notices=self.notices, method=vars(self._method)):
            for name, table in found.items():
                write_csv(folder.file(f"{name}.csv"), table)
            for name, data in populations.items():
                write_bytes(folder.file(name), data)
            shown = [each.for_the_recording(self._unit) for each in self._candidates]
            setup = setup_of(self._name, self._games, shown, self._method)
            write_report(title, setup, self.notices, found, folder.file)


def fit(
    recording: Any,
    policies: Any,
    out: str | Path | None = None,
    *,
    fixed: Mapping[str, float] | None = None,
    bounds: Mapping[str, Sequence[float]] | None = None,
    prior: bool = False,
    recover: bool = False,
    starts: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    workers: int | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Fit:
    """Fit policies to each person's choices, as `socialbandits fit` does.

    Args:
        recording: A `Recording`, or anything that `read_recording` takes.
        policies: A name, a `Policy` or `"my_file.py:Name"`; or a list of them; or a dict of them
            by names of your own. A policy's own numbers are only where its search starts.
        out: A folder for the tables, the figures, the report and the population.
        fixed: Values for parameters that are not to be fitted. A key such as `"alpha"` holds for
            every policy that has it, and one such as `"conformist.alpha"` for that policy.
            Like the bounds and the estimates, they are for rewards in the recording's unit.
        bounds: `(low, high)` for parameters, with the same keys.
        prior: Shrink each person's estimates towards the group's, by empirical Bayes.
        recover: Also simulate from the fit and fit again.
        starts: The points from which each person's search begins; by default three for each
            free parameter.
        seed: Decides the starts and the simulations.
        overwrite: Replace other results in `out`.
        workers: Cores to use; by default all.
        progress: Show a bar; by default only in a terminal.
        **reading: Options of `read_recording`, such as `columns`, `graph` and `reward_scale`.
    """
    for name, count, least, most in (
        ("starts", 1 if starts is None else starts, 1, 10**6),
        ("seed", seed, 0, 2**63),
    ):
        is_fine = pd.api.types.is_integer(count) and least <= count < most
        require(
            is_fine,
            f"{name} is {count!r}; give a whole number, at least {least} and below {most:,}",
        )
    for name, given in (("fixed", fixed), ("bounds", bounds)):
        require(isinstance(given, Mapping | None), f"{name} is {given!r}; give a dict by parameter")
    candidates, notices = candidates_of(policies, fixed or {}, bounds or {})
    recording = as_recording(recording, reading)
    if prior:
        check_enough_for_a_prior(len(recording._games.people))
    method = Method(starts and int(starts), int(seed), bool(prior), bool(recover))
    shown = options_from(None, workers, None, progress).progress
    found = Fit(recording, candidates, method, count_workers(workers), shown)
    found._say(*notices)
    if out is None:
        found._fit()
        return found
    with claim(Path(out), found._work, overwrite) as folder:
        found._fit()
        found._write(folder)
    return found
