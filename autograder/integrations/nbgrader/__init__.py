"""The plug-in for nbgrader's commands and formgrader."""
