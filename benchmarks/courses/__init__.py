"""Assignments shaped like those of university courses, and simulated classes that hand them in."""
