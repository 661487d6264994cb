"""Refuses sizes that are likely a mistake, or that cannot fit in memory."""

from socialbandits.core.machine import free_memory
from socialbandits.errors import require

WIDTH = 128  # the agents that compiled code handles side by side
LIMITS = {
    "agents": 20_000_000,
    "edges": 500_000_000,
    "contacts": 500_000_000,
    "windows": 10_000_000,
    "arms": 10_000,
    "rounds": 100_000_000,
    "runs": 10_000_000,
    "conditions": 10_000,
    "unpacked bytes": 4_000_000_000,
}


def check_limit(what: str, amount: float) -> None:
    """Raise `InputError` if the amount is past the limit for `what`, a key of `LIMITS`."""
    limit = LIMITS[what]
    require(amount <= limit, f"{int(amount):,} {what} is past the limit of {limit:,}; use fewer")


def check_memory(needed: float, what: str, fix: str) -> None:
    """Raise `InputError`, naming `what` and its `fix`, unless `needed` bytes are free."""
    free = free_memory()
    require(
        needed <= free,
        f"{what} needs about {needed / 1e9:.1f} GB of memory "
        f"and {free / 1e9:.1f} GB is free; {fix}",
    )
