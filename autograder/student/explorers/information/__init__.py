"""Explorers of the information assignment."""
