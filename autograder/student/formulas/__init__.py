"""Mathematics that a student types: read into a tree, evaluated to high precision, compared and typeset.

It uses only the standard library, and never runs the text as code.
"""
