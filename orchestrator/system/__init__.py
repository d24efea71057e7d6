"""Processes, git and files."""
