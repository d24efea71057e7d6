"""Inspects and installs finished packages."""
