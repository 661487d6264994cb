"""From people's choices to a model: which policy are they playing?"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.fitting import population
from socialbandits.analyses.fitting.candidates import Candidate, candidates_of
from socialbandits.analyses.fitting.estimates import Prior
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
from socialbandits.analyses.fitting.result import Fit, FitContents
from socialbandits.analyses.fitting.simulation import repeats_for, simulated
from socialbandits.analyses.fitting.simulation_tables import best_arm_table, recovery_tables
from socialbandits.analyses.fitting.tables import (
    cautions,
    comparison_table,
    fits_table,
    parameters_table,
)
from socialbandits.errors import require
from socialbandits.results.analysis import Analysis
from socialbandits.results.claims import Work, work_identified_by
from socialbandits.results.files import write_bytes
from socialbandits.results.folder import ResultFolder
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner, open_runner
from socialbandits.running.stores import MemoryStore
from socialbandits.world.policy import Policy

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

_ALWAYS_WRITTEN = ("fits.csv", "comparison.csv", "parameters.csv", "report.html")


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
    cluster: Any = None,
    progress: bool | None = None,
    **reading: Any,
) -> Fit:
    """Fit policies to each person's choices, as `socialbandits fit` does.

    Args:
        recording: A `Recording`, or anything that `read_recording` takes.
        policies: A name, a `Policy` or `"my_file.py:Name"`; or a list of them; or a dict of them
            by names of your own. A policy's own numbers are only where its search starts.
        out: The result folder, where work is saved as it goes and resumed.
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
        cluster: A `dask.distributed.Client`, or a scheduler's address.
        progress: Show a bar; by default only in a terminal.
        **reading: Options of `read_recording`, such as `columns`, `graph` and `reward_scale`.

    Returns:
        Each person's estimates, and the policies side by side.

    Examples:
        >>> import socialbandits as sb
        >>> found = sb.fit("simulated-class", ["chance", "q-learner"], starts=1)
        >>> found.summary()["policy"].tolist()
        ['q-learner', 'chance']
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
    analysis = Fitting(recording, candidates, method, Options(None, workers, cluster, progress))
    analysis.say(*notices)
    return analysis.run(out, overwrite)


class Fitting(Analysis[Fit]):
    """What `fit` does. It keeps the fitted policies, from which populations are made."""

    def __init__(
        self, recording: Recording, candidates: list[Candidate], method: Method, options: Options
    ) -> None:
        super().__init__(options)
        self._name, self._method, self.notices = recording._name, method, recording.notices
        games = recording._games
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
        self.say(*said)
        self._priors: dict[str, Prior] = {}

    def describe_work(self) -> Work:
        """Return the work's identity: the games, the policies with their bounds, and the method."""
        policies = [(each.label, each.policy.content(), each.free) for each in self._candidates]
        content = "fit", self._games.content(), policies, self._method
        played = [x for each in self._candidates for x in (each.as_given, each.policy)]
        return work_identified_by(content, _ALWAYS_WRITTEN, played)

    def compute(self, runner: Runner) -> Fit:
        """Fit every policy to everybody, test recovery if asked, and return the tables."""
        games, method, unit = self._scaled, self._method, self._unit
        self._problems = problems_of(games, method.seed)
        fits = [fit_fully(runner, each, self._problems, method) for each in self._candidates]
        self._fits = {each.candidate.label: each for each in fits}
        shown = [each.for_the_recording(unit) for each in fits]
        table = fits_table(games, [each.turns for each in self._problems], shown, unit)
        self.say(*(notice for each in fits for notice in each.notices), *cautions(table, fits))
        tables = {
            "fits": table,
            "comparison": comparison_table(table, fits, games.may_be_alone),
            "parameters": parameters_table(shown, unit),
        }
        if method.recovers:
            found = recover(runner, fits, games, self._scaled_payoffs, method)
            tables |= recovery_tables(games, [each.for_the_recording(unit) for each in found])
        # It is put off only if a later change to a policy's code would be noticed.
        if runner.store.lasts or not self._is_unchanged():
            self.add_best_arm(tables, runner)
        facts = str(self._games), self._why_no_best_arm, vars(method)
        return Fit(
            FitContents(f"Policies fitted to {self._name}", self.notices, tables, *facts), self
        )

    def add_best_arm(self, tables: dict[str, pd.DataFrame], runner: Runner | None = None) -> None:
        """Add the table `best_arm`: how often the people, and their fitted policies, play that arm.

        The policies play the games again. Nothing is added if the best arm is unknown.
        """
        if "best_arm" in tables or self._why_no_best_arm:
            return
        how, repeats = (self._scaled, self._scaled_payoffs), repeats_for(self._games)
        with nullcontext(runner) if runner else self._later_runner() as runner:
            runner.caption = "Simulating"
            played = {
                label: simulated(runner, each, *how, repeats, self._method.seed)
                for label, each in self._fits.items()
            }
        tables["best_arm"] = best_arm_table(*how, played)

    def sections(self, result: Fit, place: "Place") -> "list[Section]":
        """Save a fit's figures, and return the sections of its page."""
        from socialbandits.analyses.fitting.page import sections_of, setup_of

        shown = [each.for_the_recording(self._unit) for each in self._candidates]
        setup = setup_of(self._name, self._games, shown, self._method)
        return sections_of(result._contents.tables, setup, place)

    def save(self, result: Fit, out: Path, overwrite: bool) -> None:
        """Add the table of the best arm, which may be refused, and only then write the folder."""
        self.add_best_arm(result._contents.tables)
        super().save(result, out, overwrite)

    def write_files(self, result: Fit, folder: ResultFolder) -> None:
        """Write the population's scenarios."""
        for name, data in self.population_files(result).items():
            write_bytes(folder.file(name), data)

    def population(self, label: str, new: bool) -> tuple[Policy, list[str]]:
        """Return the people fitted as one policy, or `new` ones like them, with notices."""
        fitted = self._fits[label]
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
        """Return the prior over all the people's parameters, learning it if the fit used none."""
        label = fitted.candidate.label
        if not fitted.prior and label not in self._priors:
            check_enough_for_each(fitted.candidate, fitted.estimates)
            with self._later_runner() as runner:
                likelihood = Likelihood(fitted.candidate, self._problems[0].turns)
                prior, said = learn_prior(runner, likelihood, self._problems, self._method)
            self._priors[label] = prior
            self.say(*said)
        return fitted.prior or self._priors[label]

    def population_files(self, result: Fit) -> dict[str, bytes]:
        """Return the scenarios of the best policy's population, or say why there are none."""
        label = result._label(None)
        fitted, knows_arms = self._fits[label], not self._why_no_best_arm
        if why := population.why_no_population(fitted):
            self.say(f"population.toml is not written, since {why}")
            return {}
        if not (knows_arms and can_be_named(fitted.candidate)):
            why = "the policy is not in a file" if knows_arms else "the arms are not known"
            self.say(f"population.toml is not written, since {why}; use population() in Python")
            return {}
        lengths = [game.first + len(game.arms) - 1 for game in self._games.games]
        payoffs = self._payoffs[lengths.index(max(lengths))]
        arms = population.bandit_like(payoffs.in_units_of(self._unit_of_population(fitted)))
        files: dict[str, bytes] = {}
        for new in (False, True) if fitted.prior else (False,):
            name = "new-population.toml" if new else "population.toml"
            policy, notices = self.population(label, new)
            files |= population_files(name, fitted.candidate, policy, notices, arms, max(lengths))
        return files

    def _is_unchanged(self) -> bool:
        """Return whether the policies are known to be the same as when they were fitted."""
        return self.describe_work().plan == self.work.plan

    def _later_runner(self) -> AbstractContextManager[Runner]:
        """Return a runner for work that is asked for after the fit, when a cluster may be gone."""
        require(
            self.work.why_unique or self._is_unchanged(),
            "a policy's code, or a value that it uses, has changed since the fit, and this would "
            "play it again; set it back, or fit again. Give a policy fields in place of globals",
        )
        return open_runner(replace(self.options, cluster=None), MemoryStore())

    @property
    def _why_no_best_arm(self) -> str:
        """Return why the best arm is not known, or "" if it is."""
        if not self._payoffs:
            return "the best arm is not known; give the recording means"
        return self._payoffs[0].doubt and f"the best arm is not known: {self._payoffs[0].doubt}"

    @cached_property
    def _scaled_payoffs(self) -> list[Payoffs]:
        """Return what each game's arms paid, in the unit of the search."""
        scaled = {id(each): each for each in self._payoffs}  # games may share theirs
        scaled = {key: each.in_units_of(self._unit) for key, each in scaled.items()}
        return [scaled[id(each)] for each in self._payoffs]
