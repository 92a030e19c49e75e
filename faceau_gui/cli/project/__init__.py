"""Commands for what a project holds: media, scheme, trials and codes, and its backups."""
