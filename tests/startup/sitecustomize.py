"""Python runs this in each process that a test starts, and so saves a quarter of a short one."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)  # or it would go through every library's objects on the way out
