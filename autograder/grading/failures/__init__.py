"""Read a failed test of a plain course: which statement failed, what it compared, and what may be said."""
