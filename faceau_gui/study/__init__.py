"""The open project and everything that can be done to it, with no Qt."""
