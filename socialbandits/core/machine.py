"""Finds the cores and the memory that this process may use, in a container or a cluster job too."""

import math
import sys
from pathlib import Path, PurePosixPath

_ROOT = Path("/")


def count_cores() -> int:
    """Return how many cores this process may use, within the quotas of its cgroups."""
    import loky

    cores = loky.cpu_count()
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max") or [
            *_numbers(group / "cpu.cfs_quota_us"),
            *_numbers(group / "cpu.cfs_period_us"),
        ]
        if len(quota) == 2:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    return max(1, cores)


def free_memory() -> int:
    """Return how many more bytes this process may take, within all limits that apply to it."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            room += [limit - max(used.rss, _held_by(group)) for limit in _numbers(group / name)]
    if sys.platform == "linux":
        import resource

        for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_RSS, used.rss)):
            if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(cap - taken)
    return max(0, min(room))


def _control_groups(controller: str) -> set[Path]:
    """Return the folders of this process's cgroup and all above it, in both versions of cgroups.

    loky and Dask look at the top, which is a container's own. SLURM sets its limits further down.
    """
    top = _ROOT / "sys/fs/cgroup"
    groups = {top, top / controller}
    for line in _text(_ROOT / "proc/self/cgroup").splitlines():
        _, controllers, place = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(place.lstrip("/"))
            for mount in {controllers, controller if controllers else ""}:
                groups |= {top / mount / each for each in (own, *own.parents)}
    return groups


def _held_by(group: Path) -> int:
    """Return the bytes that a cgroup's processes hold, less cached files, which give way."""
    lines = (line.partition(" ") for line in _text(group / "memory.stat").splitlines())
    return sum(int(value) for name, _, value in lines if name in ("anon", "total_rss"))


def _numbers(path: Path) -> list[int]:
    """Return the whole numbers in a file. No limit is written as max or −1, and gives none."""
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    """Return a file's text, or "" if it cannot be read."""
    try:
        return path.read_text()
    except OSError:
        return ""
