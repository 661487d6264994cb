"""The paper's experiment with real people, in their browsers."""
