"""Each is one sentence with the file and the line."""

import re

import pytest

from autograder.judge.errors import ExerciseError
from tests.judge.parts import part_of

F = "@ex.reference()\ndef f(v): return v\n"
CASES = "@f.cases('a')\ndef some(rng):\n    yield (1,)\n"

# The text, the number of its line that is named, and words.
MISTAKES = [
    ("def f(:", 1, "SyntaxError"),
    ("import sys\nsys.exit()\n" + F, 2, "SystemExit"),
    ("@ex.reference\ndef f(v): return v", 1, "with its brackets"),
    ("@ex.reference(tol=1)\ndef f(v): return v", 1, "unexpected keyword argument 'tol'"),
    ("@ex.reference(rtol='big')\ndef f(v): return v", 1, "take numbers"),
    ("@ex.reference(compare='any order')\ndef f(v): return v", 1, "`compare=` takes"),
    ("@ex.reference(compare=lambda got: True)\ndef f(v): return v", 1, "`compare=` takes"),
    ("@ex.reference(probe=ag.same_plot)\ndef f(v): return v", 1, "pass it as `compare=`"),
    ("@ex.reference(raises='ValueError')\ndef f(v): return v", 1, "exception classes"),
    ("@ex.reference(forbid=['np.linalg.solv'])\ndef f(v): return v", 1, "not 'np.linalg.solv'"),
    (F, 1, "no hidden cases"),
    (F + "@f.cases\ndef some(rng): yield (1,)", 3, "needs a label"),
    (F + "@f.misconception\ndef slip(v): return 0", 3, "with its brackets"),
    (F + "@f.misconception()\ndef slip(v): return 0", 3, "a docstring"),
    (F + CASES + "    yield 2", 6, "must be a tuple (v,), not 2"),
    (F + CASES + "    yield 2, 3", 6, "too many positional arguments"),
    (F + CASES + "    yield ag.call(w=3)", 6, "does not fit f(v)"),
    (F + CASES + "    yield (rng.nrmal(),)", 6, "AttributeError"),
    (F + CASES + "    yield (object(),)", 6, "type object cannot be sent"),
    (F + CASES + "    yield (np.zeros(2_000_000),)", 6, "more than 1,000,000 values"),
    (F + CASES + "    yield (lambda x: f(x),)", 6, "would ship the reference f"),
    (F + CASES + "    yield (ex.file('gone.csv').read(),)", 6, "no file 'gone.csv'"),
    (F + CASES + "f.examples(1)", 6, "must be a tuple"),
    (F + "@f.cases('a')\ndef some(): yield (1,)", 3, "takes 0 positional arguments"),
    (F + "@f.cases('a')\ndef some(rng): pass", 3, "must yield its cases"),
    (F + CASES + "f.cases('b', growth=1)(lambda rng: [([1] * 5,), ([1] * 9,)])", 6, "10 times the smallest"),
    ("@ex.reference()\ndef f(v):\n    w = v - 1\n    return 1 / w\n" + CASES, 4, "raises ZeroDivisionError on (1,)"),
    ("@ex.reference()\ndef f(v): return [object()]\n" + CASES, 1, "cannot leave the sandbox"),
    ("@ex.reference(compare=ag.same_table)\ndef f(v): return v\n" + CASES, 1, "needs a Series or a DataFrame"),
    ("@ex.reference(compare=ag.same_distribution)\ndef f(v): return v\n" + CASES, 1, "every draw is the same"),
    ("@ex.reference(compare=ag.same_plot)\ndef f(v): return v\n" + CASES, 1, "draws nothing"),
    ("@ex.reference(compare=lambda a, b: a > b)\ndef f(v): return v\n" + CASES, 1, "rejects the reference's own"),
    ("def same(a, b):\n    return a.x\n@ex.reference(compare=same)\ndef f(v): return v\n" + CASES, 2, "AttributeError"),
    ("def same(a, b):\n    assert a == b\n@ex.reference(compare=same)\ndef f(v): return v\n" + CASES, 3, "must return"),
    ("@ex.reference()\nclass f: pass\n" + CASES, 5, "a script in quotes"),
    ("@ex.reference()\nclass f: pass\nf.cases('a')(lambda rng: ['print(f())'])", 1, "without `print`"),
    ("data = pd.read_csv('crime.csv')\n" + F, 1, "with `exercise.file(name)`"),
    ("@ex.value()\ndef f(): print(1)", 1, "must return its value"),
    ("@ex.value()\ndef f():\n    return {}['a']", 3, "raises KeyError"),
    ("ex.choice('f', right='a', wrong={'a': 'No.'})", 1, "distinct lower-case letters"),
    ("ex.choice('f', right='a', wrong=['b'])", 1, "a dictionary of the wrong ones"),
    (F + F, 3, "declared twice"),
]


@pytest.mark.parametrize(("text", "line", "words"), MISTAKES)
def test_a_mistake_names_its_line(text, line, words):
    with pytest.raises(ExerciseError) as caught:
        part = part_of(text)
        part.batches(secret=True), part.public_spec()
    assert re.fullmatch(rf"/course/.*/ex\.py, line {line + 2}: .*{re.escape(words)}.*", str(caught.value)), caught.value
