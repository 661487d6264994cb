"""The forms that the lab's replies take."""

import json
from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.responses import FileResponse

STATIC = Path(__file__).with_name("static")


def as_json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def refusal(reason: str, status: int) -> Response:
    return as_json({"detail": reason}, status)


def page(name: str) -> Response:
    return FileResponse(STATIC / f"{name}.html")
