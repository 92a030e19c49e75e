"""Making sense of a sheet that people typed, for `events` and `trials`."""
