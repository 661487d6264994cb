"""What rewiring, recommenders and growing attention cost, for docs/findings/speed.md."""

from timing import command_line, fastest, ours  # isort: skip

import warnings
from itertools import pairwise

from manual import publish, table

import socialbandits as sb

SIZES = (1000, 10_000, 100_000)


def study(agents, runs, **terms):
    return ours({"kind": "random-out", "agents": agents}, runs, rewiring=sb.Rewiring(**terms))


def measured():
    fixed, both = fastest(ours({"kind": "random-out", "agents": 60}, 400), study(60, 400))
    yield "Time of rewiring over a fixed graph, 60 agents", f"{both / 2 / fixed:.2f}×"
    for agents, runs in ((60, 400), (100_000, 1)):
        anyone, popular = fastest(study(agents, runs), study(agents, runs, candidates="popular"))
        yield f"Time of `popular` over `anyone`, {agents:,} agents", f"{popular / anyone:.2f}×"
    growing = {"candidates": "popular", "moves": "grow"}
    times = fastest(*(study(agents, 1, **growing) for agents in SIZES))
    for agents, (small, large) in zip(SIZES[1:], pairwise(times), strict=True):
        what = f"Time of {agents:,} agents over {agents // 10:,}, with `popular` and `grow`"
        yield what, f"{large / small:.1f}×"
    small, large = fastest(*(ours({"kind": "random-out", "agents": n}, 1) for n in SIZES[1:]))
    yield "The last of those on a fixed graph", f"{large / small:.1f}×"
    _, peak = command_line(
        'network = { kind = "random-out", agents = 10000 }\nrewiring = "agreement"'
    )
    yield "Peak memory of 10,000 rewiring agents", f"{peak:.0f} MB"
    seconds, peak = command_line(
        'network = { kind = "random-out", agents = 100000 }\n'
        'rewiring = { rule = "agreement", candidates = "popular", moves = "grow" }'
    )
    yield "Peak memory of 100,000 with `popular` and `grow`", f"{peak:.0f} MB"
    yield "Its time", f"{seconds:.0f} s"


def main():
    rows = list(measured())
    print(*rows, sep="\n")
    publish("attention", table(["What", "Measured"], rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    main()
