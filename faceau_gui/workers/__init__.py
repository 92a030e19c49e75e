"""Threads that keep long work away from the window. QtCore only."""
