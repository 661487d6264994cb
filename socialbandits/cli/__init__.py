"""The command line. Commands import what they need when they run, so that help is instant."""

import os
import pkgutil
import sys
import warnings
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from socialbandits import __version__
from socialbandits.cli.lists import with_one_value_each
from socialbandits.errors import InputError, Notice
from socialbandits.options.stopping import INTERRUPTED, OUT_OF_MEMORY, exit_at_once

COMMANDS = [
    "cli.studies:run",
    "cli.studies:list_",
    "cli.studies:new",
    "cli.graphs:graph",
    "cli.studies:history",
    "cli.studies:check",
    "analyses.influence.command:influence",
    "analyses.worlds.command:worlds",
    "analyses.paper.command:reproduce",
    "analyses.paper.command:replay",
    "analyses.paper.command:bound",
    "analyses.fitting.command:fit",
    "analyses.ties.command:ties",
    "cli.servers:dashboard",
    "cli.servers:lab",
]
_BAD_USAGE = 2  # the exit code


def command_line() -> App:
    """Return the parser, with every command."""
    app = App(
        "socialbandits",
        "Bandit learners on networks who see their neighbours' actions, never their rewards.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(
            negative=(), allow_repeating=True, json_list=False, json_dict=False
        ),
    )
    for place, name in enumerate(COMMANDS):
        app.command(pkgutil.resolve_name(f"socialbandits.{name}"), sort_key=place)
    return app


def _show_notice(message: Any, *_: Any, **__: Any) -> None:
    """Print a warning as a notice, without Python's file and line."""
    print(f"notice: {message}", file=sys.stderr)


def _run_command(arguments: list[str]) -> None:
    """Parse the arguments and run their command, or else say what is wrong with them."""
    try:
        command, given, _ = command_line().parse_args(
            with_one_value_each(arguments), print_error=False, exit_on_error=False
        )
    except CycloptsError as error:
        print(f"error: {error} See --help.", file=sys.stderr)
        sys.exit(_BAD_USAGE)
    command(*given.args, **given.kwargs)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit. Errors and notices are printed without a traceback."""
    from socialbandits.core.input_files import reading_once

    # Nothing here gains from threaded linear algebra, and its idle threads take memory and time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    with warnings.catch_warnings(), reading_once():  # so that no file that it reads is removed
        warnings.simplefilter("default", Notice)
        warnings.showwarning = _show_notice
        try:
            _run_command(sys.argv[1:] if arguments is None else arguments)
        except InputError as error:
            sys.exit(f"error: {error}")
        except MemoryError:
            sys.exit(f"error: {OUT_OF_MEMORY}")
        except KeyboardInterrupt:
            if arguments is None:
                exit_at_once()
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # as when the output goes to `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
    sys.exit(0)
