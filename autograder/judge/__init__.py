"""The exercise model, scoring and explanation. Nothing here ever enters the sandbox."""
