"""A light first-year assignment: loops, strings and dictionaries, with no library."""

from benchmarks.courses.sheet import Question, Sheet

SHEET = Sheet(
    "First-year Python",
    [
        "import math",
        Question(
            "count_vowels(text)",
            "OUT = 0\nfor letter in text.lower():\n    if letter in 'aeiou':\n        OUT += 1\nreturn OUT",
            [(".lower()", ""), ("'aeiou'", "'aeio'"), ("return OUT", "print(OUT)")],
            "assert count_vowels('banana') == 3",
            "assert count_vowels('Under') == 2\nassert count_vowels('ruin') == 2",
        ),
        Question(
            "is_prime(n)",
            "if n < 2:\n    return False\nfor OUT in range(2, math.isqrt(n) + 1):\n    if n % OUT == 0:\n"
            "        return False\nreturn True",
            [("n < 2", "n < 1"), (" + 1", ""), ("== 0", "== 1")],
            "assert is_prime(7) and not is_prime(12)",
            "assert [n for n in range(26) if is_prime(n)] == [2, 3, 5, 7, 11, 13, 17, 19, 23]",
        ),
        "print([n for n in range(100) if is_prime(n)])",
        Question(
            "word_counts(text)",
            "OUT = {}\nfor word in text.split():\n    OUT[word] = OUT.get(word, 0) + 1\nreturn OUT",
            [("OUT.get(word, 0) + 1", "1"), ("OUT.get(word, 0)", "OUT[word]"), ("split()", "split(' ')")],
            "assert word_counts('to be') == {'to': 1, 'be': 1}",
            "assert word_counts('a b  a') == {'a': 2, 'b': 1}",
        ),
        Question(
            "median(numbers)",
            "OUT = sorted(numbers)\nhalf = len(OUT) // 2\nif len(OUT) % 2:\n    return OUT[half]\n"
            "return (OUT[half - 1] + OUT[half]) / 2",
            [("sorted(numbers)", "numbers"), (") / 2", ") // 2"), ("half - 1", "half + 1")],
            "assert median([1, 2, 9]) == 2",
            "assert median([9, 1, 2]) == 2\nassert median([4, 1, 2, 3]) == 2.5",
        ),
        Question(
            "shift(text, by)",
            "OUT = ''\nfor letter in text:\n    OUT += chr((ord(letter) - 97 + by) % 26 + 97)\nreturn OUT",
            [(" % 26", ""), ("+ by", "- by"), ("% 26", "% 25")],
            "assert shift('abc', 1) == 'bcd'",
            "assert shift('xyz', 3) == 'abc'",
        ),
        Question(
            "balance(start, rate, years)",
            "OUT = start\nfor _ in range(years):\n    OUT *= 1 + rate\nreturn round(OUT, 2)",
            [("*= 1 + rate", "+= start * rate"), ("range(years)", "range(1, years)"), (", 2)", ")")],
            "assert balance(100, 0.5, 1) == 150",
            "assert balance(100, 0.05, 3) == 115.76",
        ),
    ],
)
