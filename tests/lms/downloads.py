"""Sheets and zips in the shapes that Canvas and Moodle write."""

import json
from zipfile import ZIP_DEFLATED, ZipFile

from tests.courses import query

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (4710),HW (4711),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,8.00,(read only)
"Núñez, José",101,0041,jnunez,Sec A,4.50,,90.00
"Doe, Jan",102,0042,jdoe,"Sec A, Sec B",EX,,85.00
"Doe, Jan",103,0043,JDoe,Sec B,3.00,,60.00
"Bond, Jim",104,0044,007,Sec A,,,
"=""=2+3, Eve""\",105,0045,7,Sec A,1.00,,20.00
"Student, Test",199,,9c1185a5c5e9fc54612808977ee8f548b2258d31,Sec A,,,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 501","José Núñez",jnunez@example.edu,Submitted,,8.00,Yes,"Monday, 1 February 2027, 4:10 PM",-,
"Participant 502","Jan Doe",jdoe@example.edu,Submitted,,8.00,Yes,"Monday, 1 February 2027, 4:20 PM",-,\
"Two lines,
""quoted""\"
"Participant 503","Jan Doe",JDoe@example.edu,Submitted,,8.00,Yes,"Monday, 1 February 2027, 4:30 PM",-,
"Participant 504","Jim Bond, Jr.",007@example.edu,Submitted,,8.00,Yes,"Monday, 1 February 2027, 4:40 PM",-,
"Participant 505","=2+3 Eve",7@example.edu,Submitted,,8.00,Yes,"Monday, 1 February 2027, 4:50 PM",-,
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;Matrikelnummer;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in501;José Núñez;41;jnunez@example.edu;Zur Bewertung abgegeben;;100,00;Ja;Montag, 1. Februar 2027, 16:10;-;
Teilnehmer/in502;Jan Doe;42;jdoe@example.edu;Zur Bewertung abgegeben;;100,00;Ja;Montag, 1. Februar 2027, 16:20;-;
"""
FRENCH_MOODLE = """\
Identifiant;Nom complet;Adresse de courriel;Département;Statut;Note;Note maximale;Statut d'évaluation;\
La note peut être modifiée;Dernière modification (travail remis);Dernière modification (note)
Participant501;José Núñez;jnunez@example.edu;12;Remis;;100,00;Non évalué;Oui;lundi 1 février 2027, 16:10;-
Participant502;Jan Doe;jdoe@example.edu;12;Remis;;100,00;Non évalué;Oui;lundi 1 février 2027, 16:20;-
"""
STUDENTS = ["jnunez", "jdoe", "JDoe", "007", "7"]
CANVAS_PREFIXES = [
    "núñezjosé_101_9001_",
    "doejan_102_9002_",
    "doejan_LATE_103_9003_",
    "bondjim_104_9004_",
    "23eve_105_9005_",
]
MOODLE_PREFIXES = [
    "José Núñez_501_assignsubmission_file/",
    "Jan Doe_502_assignsubmission_file_/",
    "Jan Doe_503_assignsubmission_file_",
    "Jim Bond, Jr._504_assignsubmission_file/",
    "=2+3 Eve_505_assignsubmission_file/",
]


def saved(root, content, name="sheet.csv"):
    (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root / name


def zipped(root, entries):
    with ZipFile(root / "download.zip", "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return root / "download.zip"


def students(root):
    rows = query(root, "select id, first_name, last_name, email, lms_user_id from student")
    return {row[0]: row[1:] for row in rows}


def filed(root):
    """The text of each submitted file, by student and name."""
    paths = (path for path in (root / "submitted").glob("[!.]*/hw/**/*") if path.is_file())
    return {str(path.relative_to(root / "submitted")).replace("/hw/", "/"): path.read_text() for path in paths}
