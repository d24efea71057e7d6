"""Patch manifests, and reconciling a source tree with them."""
