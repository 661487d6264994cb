"""The command line. Commands import what they need when they run, so that help is instant."""

import os
import sys
import warnings
from typing import Annotated, Any

import typer

from socialbandits import options
from socialbandits.analyses.fitting import command as fitting
from socialbandits.analyses.influence import command as influence
from socialbandits.analyses.paper import command as paper
from socialbandits.analyses.worlds import command as worlds
from socialbandits.cli import graphs, servers, studies
from socialbandits.errors import InputError, Notice
from socialbandits.options.stopping import INTERRUPTED, OUT_OF_MEMORY, exit_at_once

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(studies.run, studies.list_, studies.new, graphs.graph, studies.history, studies.check),
    *(influence.influence, worlds.worlds, paper.reproduce, paper.replay, paper.bound),
    *(fitting.fit, fitting.ties, servers.dashboard, servers.lab),
):
    app.command(command.__name__.rstrip("_"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        from socialbandits import __version__

        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Bandit learners on networks who see their neighbours' actions, never their rewards."""


def _show_notice(message: Any, *_: Any, **__: Any) -> None:
    print(f"notice: {message}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    from socialbandits.core.input_files import reading_once

    # Nothing here gains from threaded linear algebra, and its idle threads take memory and time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    with warnings.catch_warnings(), reading_once():  # so that no file that it reads is removed
        warnings.simplefilter("default", Notice)
        warnings.showwarning = _show_notice
        try:
            given = sys.argv[1:] if arguments is None else arguments
            app(options.spread_values(options.join_means(given)), prog_name="socialbandits")
        except InputError as error:
            sys.exit(f"error: {error}")
        except MemoryError:
            sys.exit(f"error: {OUT_OF_MEMORY}")
        except SystemExit as stop:
            if stop.code == INTERRUPTED and arguments is None:
                exit_at_once()
            raise
