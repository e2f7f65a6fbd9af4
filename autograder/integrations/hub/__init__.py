"""JupyterHub: a new one for a course, the call for an existing one, and the check of either."""
