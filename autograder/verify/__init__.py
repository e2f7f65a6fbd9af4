"""Prove an assignment sound before students see it."""
