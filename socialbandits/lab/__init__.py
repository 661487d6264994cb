"""A web server on which real people play the paper's experiment, in their browsers."""
