"""Rebuild a notebook from the instructor's cells and the student's work."""
