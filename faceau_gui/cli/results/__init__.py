"""Commands that turn codes into tables and figures."""
