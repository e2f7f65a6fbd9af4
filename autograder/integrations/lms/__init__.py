"""Canvas and Moodle: rosters and submissions in, grades out."""
