"""Decides which stages run, runs them, and keeps the journal."""
