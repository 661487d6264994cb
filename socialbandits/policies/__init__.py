"""Decision rules. Importing a module makes its policies known to scenarios."""

from socialbandits.policies import classics, copying, guarded, rivals, scripted, ucb
from socialbandits.world.policy import Policy

__all__ = ["Policy", "classics", "copying", "guarded", "rivals", "scripted", "ucb"]
