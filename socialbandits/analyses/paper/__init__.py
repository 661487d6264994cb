"""The paper's figures, its bound on regret, and its recorded people as targets."""
