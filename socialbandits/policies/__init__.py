"""Decision rules. Importing a module makes its policies known to scenarios."""

from socialbandits.policies import baselines, classics, copying, guarded_ucb, scripted, ucb
from socialbandits.world.policy import Policy

__all__ = ["Policy", "baselines", "classics", "copying", "guarded_ucb", "scripted", "ucb"]
