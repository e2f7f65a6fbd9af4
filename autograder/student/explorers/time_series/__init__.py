"""Explorers of the time-series assignment."""
