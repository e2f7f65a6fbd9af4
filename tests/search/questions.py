"""A plain course of varied questions, with simulated wrong answers (model-written). Each `# <-` marks a faulty line."""

from nbformat.v4 import new_code_cell, new_markdown_cell

from tests import courses

SETUP = "import math\nimport numpy as np\nPRICES = {'tea': 2.5, 'bun': 1.25, 'jam': 4.0}"

# name: (task, solution, visible tests, hidden tests)
QUESTIONS = {
    "palindrome": (
        "Ignore case and spaces.",
        "def palindrome(text):\n    letters = text.lower().replace(' ', '')\n    return letters == letters[::-1]",
        "assert palindrome('level')\nassert not palindrome('taco bar')",
        "assert palindrome('Never odd or even')\nassert palindrome('')\nassert not palindrome('abca')",
    ),
    "tally": (
        "Count each word.",
        "def tally(text):\n    counts = {}\n    for word in text.split():\n"
        "        counts[word] = counts.get(word, 0) + 1\n    return counts",
        "assert tally('to be') == {'to': 1, 'be': 1}",
        "assert tally('so so far') == {'so': 2, 'far': 1}\nassert tally('') == {}",
    ),
    "bill": (
        "An order maps items to counts. Take 10% off a bill of 20 or more.",
        "def bill(order):\n    total = sum(PRICES[item] * count for item, count in order.items())\n"
        "    return total * 0.9 if total >= 20 else total",
        "for order, cost in [({'tea': 2, 'jam': 1}, 9), ({'bun': 4}, 5)]:\n    assert math.isclose(bill(order), cost)",
        "assert math.isclose(bill({'jam': 5}), 18)\nassert math.isclose(bill({'jam': 5, 'tea': 4}), 27)",
    ),
    "letter": (
        "90 and above is 'A', 75 and above is 'B', and anything less is 'C'.",
        "def letter(mark):\n    if mark >= 90:\n        return 'A'\n    return 'B' if mark >= 75 else 'C'",
        "assert letter(97) == 'A'",
        "assert [letter(m) for m in (90, 89, 75, 74, 0)] == list('ABBCC')",
    ),
    "oldest": (
        "People are (name, age) pairs.",
        "def oldest(people):\n    return max(people, key=lambda person: person[1])[0]",
        "assert oldest([('Ann', 30), ('Bo', 41)]) == 'Bo'",
        "assert oldest([('Zed', 3), ('Al', 9), ('Max', 5)]) == 'Al'",
    ),
    "zscores": (
        "Standardise each column.",
        "def zscores(table):\n    return (table - table.mean(axis=0)) / table.std(axis=0)",
        "table = np.array([[1.0, 2.0], [3.0, 6.0]])\nassert zscores(table).shape == (2, 2)",
        "big = np.random.default_rng(0).normal(size=(30, 4))\n"
        "np.testing.assert_allclose(zscores(big).std(axis=0), 1)\nassert np.allclose(zscores(big).mean(axis=0), 0)",
    ),
    "flatten": (
        "Lists may be nested to any depth.",
        "def flatten(items):\n    flat = []\n    for item in items:\n"
        "        flat += flatten(item) if isinstance(item, list) else [item]\n    return flat",
        "assert flatten([1, [2, 3]]) == [1, 2, 3]",
        "assert flatten([[1, [2, [3]]], 4]) == [1, 2, 3, 4]\nassert flatten([]) == []",
    ),
    "digits": (
        "Add up the digits of a whole number.",
        "def digits(n):\n    return n if n < 10 else n % 10 + digits(n // 10)",
        "assert digits(7) == 7",
        "assert digits(4096) == 19\nassert digits(10) == 1\nassert digits(0) == 0",
    ),
    "median": (
        "Leave the list as it is.",
        "def median(values):\n    ordered = sorted(values)\n    half = len(values) // 2\n"
        "    return ordered[half] if len(values) % 2 else (ordered[half - 1] + ordered[half]) / 2",
        "assert median([3, 1, 2]) == 2",
        "kept = [9, 1, 4, 2]\nassert median(kept) == 3\nassert kept == [9, 1, 4, 2]",
    ),
    "drop_negatives": (
        "Change the list in place, and return nothing.",
        "def drop_negatives(values):\n    values[:] = [value for value in values if value >= 0]",
        "row = [1, -2, 3]\ndrop_negatives(row)\nassert row == [1, 3]",
        "row = [-1, -1, 0, 5]\ndrop_negatives(row)\nassert row == [0, 5]",
    ),
    "slope": (
        "Use a central difference. For example, `slope(lambda x: x ** 3, 1.0, 0.5)` is 3.25.",
        "def slope(f, x, h=0.001):\n    return (f(x + h) - f(x - h)) / (2 * h)",
        "",
        "assert abs(slope(math.exp, 0.0) - 1) < 1e-5",
    ),
    "is_prime": (
        "",
        "def is_prime(n):\n    return n > 1 and all(n % d for d in range(2, n))",
        "assert is_prime(7)\nassert not is_prime(8)",
        "assert is_prime(2)",
    ),
    "primes_to": (
        "Use `is_prime`.",
        "def primes_to(n):\n    return [k for k in range(n + 1) if is_prime(k)]",
        "assert primes_to(0) == []",
        "assert primes_to(11) == [2, 3, 5, 7, 11]",
    ),
    "Stack": (
        "",
        "class Stack:\n    def __init__(self):\n        self.items = []\n\n    def push(self, item):\n"
        "        self.items.append(item)\n\n    def pop(self):\n        return self.items.pop()",
        "stack = Stack()\nstack.push(1)\nassert stack.pop() == 1",
        "stack.push(1)\nstack.push(2)\nassert stack.pop() == 2",
    ),
}

# The question that loses points, and the cells that differ from the solution.
WRONG = {
    "keeps-case": ("palindrome", """
def palindrome(s):
    s = s.replace(" ", "")  # <-
    for i in range(len(s) // 2):
        if s[i] != s[-1 - i]:
            return False
    return True"""),
    "first-pair-only": ("palindrome", """
def palindrome(text):
  text = "".join(text.lower().split())
  for a, b in zip(text, reversed(text)):
    if a != b:
      return False
    return True  # <-"""),
    "never-adds": ("tally", '''
def tally(text):
    """My own docstring."""
    d = dict()
    for w in text.split():

        if w in d:
            d[w] == d[w] + 1  # <-
        else:
            d[w] = 1
    return d'''),
    "splits-at-spaces": ("tally", """
def tally(text):
    words = text.split(" ")  # <-
    return {w: words.count(w) for w in words}"""),
    "strict-threshold": ("bill", """
def bill(order):
    total = 0
    for item in order:
        total += PRICES[item] * order[item]
    if total > 20:  # <-
        total -= total / 10
    return total"""),
    "pays-a-tenth": ("bill", """
def bill(order):
    cost = sum([PRICES[k] * v for k, v in order.items()])
    if cost >= 20: return cost * 0.1  # <-
    else: return cost"""),
    "misses-75": ("letter", """
def letter(mark):
    if mark >= 90:
        return "A"
    elif mark > 75:  # <-
        return "B"
    else:
        return "C"
print(letter(80))"""),
    "by-name": ("oldest", """
def oldest(people):
    best = people[0]
    for p in people:
        if p[0] > best[0]:  # <-
            best = p
    return best[0]"""),
    "whole-table": ("zscores", """
def zscores(table):
    centred = table - np.mean(table,
                              axis=0)
    return centred / np.std(centred)  # <-"""),
    "caret": ("zscores", """
def zscores(t):
    m = t.mean(axis=0)
    return (t - m) / np.sqrt(((t - m)^2).mean(axis=0))  # <-"""),
    "one-level": ("flatten", """
def flatten(items):
    out = []
    for x in items:
        if type(x) == list:
            out.extend(x)  # <-
        else:
            out.append(x)
    return out"""),
    "shared-default": ("flatten", """
def flatten(items, out=[]):  # <-
    for x in items:
        if isinstance(x, list):
            flatten(x, out)
        else:
            out.append(x)
    return out"""),
    "endless": ("digits", """
def digits(n):
    total = 0
    while n >= 10:
        total += n % 10
        n // 10  # <-
    return total + n"""),
    "no-return": ("digits", """
def digits(n):
    if n < 10:
        return n
    else:
        n % 10 + digits(n // 10)  # <-"""),
    "sorts-in-place": ("median", """
def median(values):
    values.sort()  # <-
    n = len(values)
    return (values[(n - 1) // 2] + values[n // 2]) / 2"""),
    "helper-is-wrong": ("median", """
def middle(n):
    return n / 2  # <-

def median(values):
    s = sorted(values)
    m = middle(len(s))
    return (s[m] + s[-m - 1]) / 2"""),
    "removes-while-looping": ("drop_negatives", """
def drop_negatives(values):
    for v in values:  # <-
        if v < 0:
            values.remove(v)"""),
    "no-brackets": ("slope", """
def slope(f, x, h=0.001):
    rise = f(x + h) - f(x - h)
    return rise / 2 * h  # <-"""),
    "one-is-prime": ("primes_to", """
def is_prime(n):
    if n < 1:  # <-
        return False
    for d in range(2, n):
        if n % d == 0:
            return False
    return True"""),
    "stops-short": ("primes_to", """
def primes_to(n):
    return list(filter(is_prime, range(n)))  # <-"""),
    "queue": ("Stack", """
class Stack:
    def __init__(self):
        self.data = []
    def push(self, x):
        self.data.append(x)
    def pop(self):
        return self.data.pop(0)  # <-"""),
}  # fmt: skip


def cells():
    made = [courses.given("setup", SETUP)]
    for name, (task, solution, visible, hidden) in QUESTIONS.items():
        answer = courses.tagged(new_code_cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"), name, solution=True)
        made += [new_markdown_cell(f"## {name}\n{task}"), answer, courses.graded(f"{name}_test", visible, hidden)]
    return made


def enrol(root):
    for student, (question, code) in WRONG.items():
        cell = "is_prime" if "def is_prime" in code else question
        courses.submit(root, student, courses.solved(root, **{cell: code}))
