"""Learning from a general corpus beside the seeds: what to take of it, and under which names."""
