"""Builds the lab's HTTP responses: JSON, errors and pages."""

import json
from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.responses import FileResponse

STATIC = Path(__file__).with_name("static")


def as_json(content: Any, status: int = 200) -> Response:
    """Return an HTTP response that holds the content as JSON."""
    return Response(json.dumps(content), status, media_type="application/json")


def refusal(reason: str, status: int) -> Response:
    """Return an HTTP error response that gives its reason as JSON."""
    return as_json({"detail": reason}, status)


def page(name: str) -> Response:
    """Return an HTTP response with the static HTML page of that name."""
    return FileResponse(STATIC / f"{name}.html")
