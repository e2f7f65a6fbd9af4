"""What Moodle does with an uploaded worksheet and feedback zip, simulated from the rules in its source."""

import csv
import io
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

ENGLISH = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")


class MoodleSite:
    def __init__(self, titles=ENGLISH, separator=","):
        self.titles, self.separator = titles, separator
        self.grades, self.comments, self.files, self.modified = {}, {}, {}, {}  # by participant number

    def upload_worksheet(self, path):
        """With "Allow updating records that have been modified more recently" off, as it is at first."""
        participant, grade, modified, comments = self.titles
        for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), delimiter=self.separator):
            number = int("".join(filter(str.isdigit, row[participant])))
            if number in self.modified and self.modified[number] > _read(row[modified]) + timedelta(seconds=60):
                continue
            if comments in row:
                self.comments[number] = row[comments]
            if row[grade]:
                self.grades[number], self.modified[number] = float(row[grade].replace(",", ".")), datetime.now(UTC)

    def upload_feedback(self, path):
        with ZipFile(path) as archive:
            for entry in archive.namelist():
                folder, name = entry.split("/")
                parts = folder.split("_", 4)
                if parts[1].isdigit() and parts[2:4] == ["assignsubmission", "file"]:
                    self.files.setdefault(int(parts[1]), {})[name] = archive.read(entry).decode()
                    self.modified[int(parts[1])] = datetime.now(UTC)


def _read(text):
    """A time that Moodle cannot read, as in any language but English, counts as 1970."""
    for form in ("%Y-%m-%d %H:%M UTC", "%A, %d %B %Y, %I:%M %p"):
        try:
            return datetime.strptime(text, form).replace(tzinfo=UTC)
        except ValueError:
            continue
    return datetime.fromtimestamp(0, UTC)
