"""The built-in policies. Importing a module makes its policies known to scenarios."""

# ruff: noqa: F401
from socialbandits.policies import baselines, copying, guarded_ucb, scripted, toyokawa, ucb, zollman
from socialbandits.world.policy import Policy
