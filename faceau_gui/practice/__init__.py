"""Synthetic face clips with known AU tracks, for practice, tests and benchmarks."""
