"""The explorer of the warm-up."""
