"""Upstream's known faults: their data files, and which of them a build would meet."""
