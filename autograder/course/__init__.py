"""The instructor's side: settings, an assignment as data, and its release."""
