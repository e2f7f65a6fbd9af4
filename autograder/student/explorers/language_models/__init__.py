"""Explorers of the language-models assignment."""
