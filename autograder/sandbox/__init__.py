"""Runs students' code: a warm process, a confined fork of it for each notebook, and the wire between."""
