"""Measuring the model: held-out codes, the audit and a simulated coder."""
