"""From a submission to its recorded scores: read, repair, run, judge, record."""
