"""Commands for a study with several coders."""
