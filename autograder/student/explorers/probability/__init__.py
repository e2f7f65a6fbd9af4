"""Explorers of the probability assignment."""
