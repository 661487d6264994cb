"""Settings for tuning and judging guarded-target-ucb. Tuning sees only TABLE and seed 1."""

import numpy as np


def watching(means, target, rounds):
    return {
        "bandit": {"means": means},
        "rounds": rounds,
        "network": {"kind": "edges", "edges": [["learner", "target"]], "directed": True},
        "group": [{"name": "target", "nodes": ["target"], "policy": target}],
    }


def alpha(value):
    return {"kind": "alpha-optimal", "alpha": value}


def group(kind, agents, bandit, rounds, **shape):
    return {"bandit": bandit, "rounds": rounds, "network": {"kind": kind, "agents": agents} | shape}


TABLE = {
    "0.9/0.8, α = 0.001 target": watching([0.9, 0.8], alpha(0.001), 15000),
    "0.9/0.8, α = 0.5 target": watching([0.9, 0.8], alpha(0.5), 15000),
    "0.9/0.8, α = 0.9 target": watching([0.9, 0.8], alpha(0.9), 15000),
    "0.6/0.4, a pair": group("clique", 2, {"means": [0.6, 0.4]}, 5000),
    "10 uniform arms, loop of 20": group("loop", 20, {"arms": 10}, 1000),
    "10 uniform arms, clique of 20": group("clique", 20, {"arms": 10}, 1000),
}


def _arms(kind, rng):
    count = int(rng.choice([2, 3, 5, 10]))
    if kind == "uniform":
        return f"{count} uniform arms", {"arms": count}
    if kind == "many":
        count = int(rng.choice([20, 30, 50]))
        return f"{count} uniform arms", {"arms": count}
    best, widest = {
        "low": (rng.uniform(0.08, 0.25), 0.08),
        "close": (rng.uniform(0.3, 0.95), 0.08),
        "wide": (rng.uniform(0.55, 0.95), 0.5),
    }[kind]
    others = best - rng.uniform(0.3, 1, count - 1) * widest
    means = rng.permutation([best, *others]).round(3).tolist()
    return f"{count} {kind} arms (best {best:.2f})", {"means": means}


def drawn(seed):
    """Every kind of arms in every kind of company, with the details drawn from `seed`."""
    rng, settings = np.random.default_rng(seed), {}
    for arms in ("uniform", "many", "low", "close", "wide"):
        for company in ("star", "sparse", "dense", "few", "mixed", "target"):
            name, bandit = _arms(arms, rng)
            rounds, agents = int(rng.choice([300, 1000, 3000])), int(rng.choice([10, 20, 40]))
            if company == "target":
                quality = float(rng.choice([0.05, 0.3, 0.6, 0.95]))
                setting = watching(None, alpha(quality), rounds) | {"bandit": bandit}
                company = f"α = {quality} target"
            else:
                kind = {
                    "star": "star",
                    "sparse": rng.choice(["loop", "chain", "barabasi-albert"]),
                    "dense": rng.choice(["clique", "erdos-renyi"]),
                    "few": "clique",
                    "mixed": rng.choice(["watts-strogatz", "clique"]),
                }[company]
                agents = int(rng.choice([2, 3, 4])) if company == "few" else agents
                setting = group(str(kind), agents, bandit, rounds)
                if company == "mixed":
                    worst = {"kind": "stubborn", "arm": "worst"}
                    setting["group"] = [{"name": "stubborn", "share": 0.3, "policy": worst}]
                company = f"{kind} of {agents}" + ", 30% stubborn" * (company == "mixed")
            settings[f"{name}, {company}, {rounds} rounds"] = setting
    return settings
