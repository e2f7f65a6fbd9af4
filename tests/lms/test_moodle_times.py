from datetime import datetime, timedelta

import pytest
from babel.dates import format_datetime

from autograder.integrations.lms.moodle_times import read_time

AFTERNOON = datetime(2027, 2, 1, 16, 10)


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 1 February 2027, 4:10 PM",
        "Monday, February 1, 2027, 4:10\u202fpm",
        "Montag, 1. Februar 2027, 16:10",
        "lundi 1 février 2027, 16:10",
        "lundi, 1 février 2027, 16 h 10",
        "lunes, 1 de febrero de 2027, 4:10 p. m.",
        "segunda-feira, 1 de fevereiro de 2027 às 16:10",
        "segunda, 1 fev 2027, 16:10",
        "maanantaina 1. helmikuuta 2027, 16.10",
        "mandag 1. februar 2027, kl. 16:10",
        "Понедельник, 1 Февраль 2027, 16:10",
        "2027. február 1., hétfő, 16:10",
        "2027年02月1日 星期一 16:10",
        "2027年 02月 1日(月曜日) 16:10",
        "2027年 02月 1日(Mon) 16:10",
        "월요일, 1 2월 2027, 4:10 오후",
        "Thứ Hai, 1 tháng 2 2027, 4:10 CH",
        "الاثنين، ١ فبراير ٢٠٢٧، ٤:١٠ م",
        "2027-02-01 16:10:00",
        "01.02.2027 16:10",
        "1 February 2027, 4:10 PM",
    ],
)
def test_one_time_as_languages_and_spreadsheets_write_it(text):
    assert read_time(text) == AFTERNOON


@pytest.mark.parametrize(
    "text",
    [
        "-",
        "",
        "Monday, 1 February 2027",
        "2/1/2027 16:10",
        "Tuesday, 1 February 2027, 4:10 PM",
        "1 listopada 2027, 16:10",  # November in Polish, and October in Croatian
        "วันจันทร์, 1 กุมภาพันธ์ 2570, 4:10PM",  # the Buddhist year
        "Monday, 1 February 2027, 24:10",
        "Monday, 1 February 2027, 4:10 PM +0100",
        "Monday, 1 February 2027, 4:10 PM PST",
    ],
)
def test_a_time_that_is_not_certain_is_not_read(text):
    assert read_time(text) is None


@pytest.mark.parametrize("pattern", ["EEEE, d MMMM y, h:mm a", "EEEE, d LLLL y, HH:mm"])
def test_every_month_in_the_languages_that_most_sites_use(pattern):
    languages = "en de fr es pt it nl ca eu gl pl cs sk sl hr sr ru uk bg ro hu el tr"
    languages += " sv da nb fi et lt lv he ar id vi ja zh ko hi"
    moments = [datetime(2027, 1, 2, 0, 5) + timedelta(days=30, hours=2) * step for step in range(13)]
    texts = {format_datetime(moment, pattern, locale=name): moment for name in languages.split() for moment in moments}
    assert {text: read_time(text) for text, moment in texts.items() if read_time(text) != moment} == {}
