"""Explorers of the decisions assignment."""
