"""Decision rules. Importing a module makes its policies known to scenarios."""

from socialbandits.policies import copying, guarded, rivals, scripted, ucb
from socialbandits.world.policy import Policy

__all__ = ["Policy", "copying", "guarded", "rivals", "scripted", "ucb"]
