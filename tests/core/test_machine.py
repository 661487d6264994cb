import loky
import pytest

from socialbandits.core import machine
from tests.helpers import write

GB = 10**9
JOB = "slurm/uid_7/job_12"
NO_LIMIT = 9223372036854771712
LAYOUTS = {
    "version 2, under SLURM": (
        f"0::/{JOB}/step_0/task_0",
        {
            f"{JOB}/memory.max": 3 * GB,
            f"{JOB}/memory.stat": f"anon {2 * GB}\nfile {GB}\nanon_thp {GB}",
            f"{JOB}/cpu.max": "250000 100000",
            f"{JOB}/step_0/task_0/memory.max": "max",
            f"{JOB}/step_0/task_0/cpu.max": "max 100000",
        },
    ),
    "version 1, under SLURM": (
        f"5:memory:/{JOB}/step_0\n3:cpu,cpuacct:/{JOB}/step_0\n1:name=systemd:/other",
        {
            "memory/memory.limit_in_bytes": NO_LIMIT,
            f"memory/{JOB}/memory.limit_in_bytes": 3 * GB,
            f"memory/{JOB}/memory.stat": f"rss 0\ntotal_rss {2 * GB}\ntotal_cache {GB}",
            f"memory/{JOB}/step_0/memory.limit_in_bytes": NO_LIMIT,
            "memory/other/memory.limit_in_bytes": 1,
            f"cpu,cpuacct/{JOB}/cpu.cfs_quota_us": 250000,
            f"cpu,cpuacct/{JOB}/cpu.cfs_period_us": 100000,
            f"cpu,cpuacct/{JOB}/step_0/cpu.cfs_quota_us": -1,
            f"cpu,cpuacct/{JOB}/step_0/cpu.cfs_period_us": 100000,
        },
    ),
    "version 1, in a container that sees its own group as the top": (
        "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc",
        {
            "memory/memory.limit_in_bytes": 3 * GB,
            "memory/memory.stat": f"total_rss {2 * GB}",
            "cpu/cpu.cfs_quota_us": 300000,
            "cpu/cpu.cfs_period_us": 100000,
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_limits_of_a_job_are_seen(here, monkeypatch, layout):
    groups, files = LAYOUTS[layout]
    monkeypatch.setattr(machine, "_ROOT", here)
    monkeypatch.setattr(loky, "cpu_count", lambda: 64)
    assert machine.count_cores() == 64
    assert machine.free_memory() > GB
    write("proc/self/cgroup", groups + "\n")
    for name, value in files.items():
        write(f"sys/fs/cgroup/{name}", f"{value}\n")
    assert (machine.count_cores(), machine.free_memory()) == (3, GB)
