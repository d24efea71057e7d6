"""Loads, merges, validates and locks recipes."""
