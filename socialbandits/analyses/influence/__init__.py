"""Causal influence: how much one stubborn agent changes everyone else's regret."""
