"""The part of the search for counterexamples and fixes that runs in the sandbox. `grading.search` directs it."""
