"""A toy analysis, as a whole new package: how often each of some coins falls heads."""
