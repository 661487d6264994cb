"""Starts the dashboard's server."""

import os
import warnings

from socialbandits.core import serving


def serve_dashboard(
    scenario: str | None, host: str, port: int, other_names: list[str], trust_code: bool
) -> None:
    """Serve the dashboard until it is stopped. `other_names` are further hosts to answer to."""
    serving.require_extra("dashboard", "solara", "uvicorn")
    os.environ.update(
        SOLARA_APP="socialbandits.dashboard.app",
        SOLARA_MODE="production",
        SOLARA_TELEMETRY_MIXPANEL_ENABLE="false",
        SOLARA_CHECK_VERSION="false",
        SOLARA_THEME_SHOW_BANNER="false",
        MPLBACKEND="Agg",
    )
    warnings.filterwarnings("ignore", "Cookies with samesite")  # about embedding the page
    from socialbandits.dashboard import access, choices

    os.environ[choices.SCENARIO_VARIABLE] = scenario or ""
    os.environ[choices.TRUST_VARIABLE] = "yes" if trust_code else ""
    choices.offered()
    with serving.listen(host, port) as listener:
        from solara.server.starlette import app

        guarded = access.guarded(app, [host, listener.getsockname()[0]], other_names)
        print(f"Dashboard: {serving.address(listener)}", flush=True)
        serving.serve(guarded, listener)
