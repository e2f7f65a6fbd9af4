"""What `check` does for each kind of answer. Each module is named for its kind, and names its class `SPEC`."""
