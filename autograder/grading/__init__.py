"""Grade a class, and each submission in it: run, score, explain."""
