"""The course's 28 exercises, one file each."""
