"""Cards, their targets, and their detection."""
