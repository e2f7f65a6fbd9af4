"""Once scores are recorded, look for a counterexample and a small fix for each function that lost points."""
