"""What recommenders and growing attention cost, for docs/speed.md."""

import warnings

from manual import publish, table
from speed import command_line, fastest, ours

import socialbandits as sb


def study(agents, runs, **terms):
    return ours({"kind": "random-out", "agents": agents}, runs, rewiring=sb.Rewiring(**terms))


def measured():
    for agents, runs in ((60, 400), (100_000, 1)):
        anyone, popular = fastest(study(agents, runs), study(agents, runs, candidates="popular"))
        yield f"Time of `popular` over `anyone`, {agents:,} agents", f"{popular / anyone:.2f}×"
    growing = {"candidates": "popular", "moves": "grow"}
    small, large = fastest(study(10_000, 1, **growing), study(100_000, 1, **growing))
    yield "Time of 100,000 agents over 10,000, with `popular` and `grow`", f"{large / small:.1f}×"
    seconds, peak = command_line(
        'network = { kind = "random-out", agents = 100000 }\n'
        'rewiring = { rule = "agreement", candidates = "popular", moves = "grow" }'
    )
    yield f"Peak memory of those 100,000 ({seconds:.0f} s)", f"{peak:.0f} MB"


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    rows = list(measured())
    print(*rows, sep="\n")
    publish("attention", table(["What", "Measured"], rows))
