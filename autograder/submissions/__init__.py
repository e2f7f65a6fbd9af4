"""Find and read a student's files. Nothing that they handed in is ever changed."""
