"""Several coders: assignments, merging, adjudication, reliability and exercises."""
