"""Rebuild a notebook from the instructor's cells and the student's work. `rebuild.py` lists the rules in order."""
