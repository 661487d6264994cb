"""Studies as data: scenario files, and the checked form that they are run from."""
