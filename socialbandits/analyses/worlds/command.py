"""The command `worlds`."""

from socialbandits.options import Playing, Whole


def worlds(
    scenario: str, /, *, starts: Whole = 100, worlds: Whole = 8, how: Playing | None = None
) -> None:
    """Play the same start many times over, to tell talent from luck.

    Args:
        scenario: A bundled name or a TOML file.
        starts: Draws of the arms, graph, groups and traits.
        worlds: Runs from each start.
    """
    from socialbandits.analyses.worlds.analysis import WorldsAnalysis, parallel_study
    from socialbandits.running.options import Options

    how = how or Playing()
    options = Options(how.engine, how.workers, how.cluster, progress=True)
    study = parallel_study(
        scenario, starts, worlds, rounds=how.rounds, seed=how.seed, trust_code=how.trust_code
    )
    with how.into(f"{study.name}-worlds") as out:
        print(WorldsAnalysis(study, options).run(out, how.overwrite))
