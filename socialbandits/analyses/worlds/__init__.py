"""Parallel worlds: the same start played many times, to tell talent from luck."""
