"""Starts the dashboard's server."""

import os
import warnings

from socialbandits.api import serving


def serve_dashboard(scenario: str | None, host: str, port: int) -> None:
    serving.require_extra("dashboard", "solara", "altair", "uvicorn")
    os.environ.update(
        SOLARA_APP="socialbandits.dashboard.app",
        SOLARA_MODE="production",
        SOLARA_TELEMETRY_MIXPANEL_ENABLE="false",
        SOLARA_CHECK_VERSION="false",
        SOLARA_THEME_SHOW_BANNER="false",
        MPLBACKEND="Agg",
    )
    # These are about embedding the page, and about Mesa's own components.
    warnings.filterwarnings("ignore", "Cookies with samesite|.*found despite early return")
    from socialbandits.dashboard import model

    os.environ[model.SCENARIO_VARIABLE] = scenario or ""
    model.scenario_conditions()
    with serving.listen(host, port) as listener:
        from solara.server.starlette import app

        print(f"Dashboard: {serving.address(listener)}", flush=True)
        serving.serve(app, listener)
