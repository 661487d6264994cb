"""The page of a study, and the sentences that answer its question."""
