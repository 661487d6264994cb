"""Sizes beyond which a request is taken for a mistake, and the memory that is at hand."""

import sys
from contextlib import suppress
from pathlib import Path

from socialbandits.errors import require

LIMITS = {
    "agents": 20_000_000,
    "edges": 500_000_000,
    "arms": 10_000,
    "rounds": 100_000_000,
    "runs": 10_000_000,
    "conditions": 10_000,
    "unpacked bytes": 4_000_000_000,
}


def check_limit(what: str, amount: float) -> None:
    limit = LIMITS[what]
    require(amount <= limit, f"{int(amount):,} {what} is past the limit of {limit:,}; use fewer")


def free_memory() -> int:
    """Bytes this process may still take, minding container and address-space caps."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):
        room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    if sys.platform == "linux":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            room.append(cap - used.vms)
    return max(0, min(room))


def check_memory(needed: float, what: str, fix: str) -> None:
    free = free_memory()
    require(
        needed <= free,
        f"{what} needs about {needed / 1e9:.1f} GB of memory "
        f"and {free / 1e9:.1f} GB is free; {fix}",
    )
