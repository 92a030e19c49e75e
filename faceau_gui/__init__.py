"""A FACS coding workbench that learns from your codes."""
