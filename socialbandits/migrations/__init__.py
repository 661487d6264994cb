"""Everything that lets results, lab databases and learners from earlier releases open."""

from typing import Any

Manifest = dict[str, Any]  # what a result folder says of itself
