"""Canvas through its API: pull the roster and the work, and push scores and feedback."""
