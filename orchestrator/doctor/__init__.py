"""Checks and prepares the host."""
