"""Cut cleaned text into tokens. The declared symbols decide where a run of letters parts: `np` is n times p."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from .cleaning import GREEK, cleaned
from .tree import FormulaError

_OWN_NAMES = """log log2 log10 log1p lg exp expm1 sqrt cbrt abs sign sin cos tan cot sec csc sinh cosh tanh sech
    arcsin arccos arctan max min sum prod mean len norm dot inv solve eye transpose trace binom factorial pow square
    floor ceil root"""
# Every spelling of a function, and the name that the tree gives it.
FUNCTIONS = {name: name for name in _OWN_NAMES.split()} | {
    "ln": "log",
    "fabs": "abs",
    "absolute": "abs",
    "sgn": "sign",
    "power": "pow",
    "matmul": "dot",
    "tr": "trace",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "maximum": "max",
    "minimum": "min",
    "identity": "eye",
    "comb": "binom",
    "binomial": "binom",
}
FUNCTIONS |= {name.title(): FUNCTIONS[name] for name in ("log", "ln", "log2", "exp", "sqrt", "abs", "max", "min")}
FUNCTIONS |= {"Sum": "sum", "Product": "prod", "LN": "log", "LOG": "log", "Gamma": "Gamma"}
CONSTANTS = {"e": "e", "E": "e", "pi": "pi", "inf": "inf", "infty": "inf", "infinity": "inf", "oo": "inf"}
ANY_CONSTANT = ("const", "constant", "constants", "Const", "C", "c", "K")

_COMMANDS = {"frac", "binom", "over", "choose", "top", "ne", "neq", "in", "for", "sum", "prod"}
_SAME = {letter: name for name, letter in GREEK.items()} | {
    **dict.fromkeys(("lam", "lamda", "lmbda", "lambd"), "lambda"),
    "varphi": "phi",
    "varepsilon": "epsilon",
    "eps": "epsilon",
    "vartheta": "theta",
    "ell": "l",
}
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+|\.(?![a-zA-Z]))?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?"
_PIECE = re.compile(rf"(\s*)(?:({_NUMBER})|\\([a-zA-Z]+)|([^\W\d_])|(\*\*|[-+*/^_()\[\]{{}}|‖,!'.=@·%])|(\S))")
_WORD = re.compile(r"[^\W\d_]+")


class Token(NamedTuple):
    kind: str  # number, word, sign or end
    text: str
    spaced: bool = False  # from the token before it
    word: str = ""  # the run of letters that it was cut from


def canonical(name: str) -> str:
    r"""One spelling for a symbol: `x_{t-1}` is `x_t-1`, and `\hat\phi` is `phi_hat`."""
    pieces = re.sub(r"[\s{}\\]", "", cleaned(name)).split("_")
    return "_".join(_SAME.get(piece, piece) for piece in pieces)


def tokens_of(text: str, names: Collection[str]) -> list[Token]:
    if found := re.search(r"(?<![\d.])[2-9]e[-+][12](?![\d.])", text):
        raise FormulaError(f"`{found[0]}` could be a power of ten or a multiple of e. Write it out.")
    words, known = _words(frozenset(names))
    tokens, place, word, word_end = [], 0, "", 0
    while piece := _PIECE.match(text, place):
        space, digits, command, letter, sign, other = piece.groups()
        start, place = piece.end(1), piece.end()
        if other:
            raise FormulaError(f"The sign `{other if other.isprintable() else ascii(other)}` has no meaning here.")
        if (letter == "Σ" or command == "Sigma") and "Sigma" not in names:
            letter, command = "", "sum"
        if letter:
            if start >= word_end and (run := _WORD.match(text, start)):
                word, word_end = run[0], run.end()
            spelling = found[0] if (found := known.match(text, start)) else letter
            place = start + len(spelling)
            tokens.append(Token("word", words.get(spelling, _SAME.get(spelling, spelling)), bool(space), word))
        elif command in _COMMANDS:
            tokens.append(Token("sign", f"\\{command}", bool(space)))
        elif command:
            tokens.append(Token("word", _SAME.get(command, command), bool(space), f"\\{command}"))
        else:
            tokens.append(Token("number" if digits else "sign", digits or sign, bool(space)))
    return [*tokens, Token("end", "", True)]


@lru_cache(maxsize=64)
def _words(names: frozenset[str]) -> tuple[dict[str, str], re.Pattern[str]]:
    """What each spelling of several letters stands for, and a pattern that finds the longest."""
    stems = {name.partition("_")[0] for name in names}
    general = [*FUNCTIONS, *CONSTANTS, *ANY_CONSTANT, *(name for name in GREEK if len(name) > 2)]
    words = {word: word for word in general if word == "pi" or not (len(word) == 2 and {*word} <= stems - {"l"})}
    words |= {word: name for word, name in _SAME.items() if word.isascii() and name in stems}
    for name in names:  # `yT` for y_T, unless it could be y times T
        if (joined := name.replace("_", "")).isalnum() and not {*name.split("_")} <= names:
            words[joined] = name
    words |= {stem: stem for stem in stems}
    # `log2` is the logarithm of 2 when nothing follows it.
    after = dict.fromkeys(("log2", "Log2", "log10"), r"(?=\s*[(\[{\\|]|\s*[^\W\d])")
    ordered = sorted(words, key=len, reverse=True)
    return words, re.compile("|".join(re.escape(word) + after.get(word, "") for word in ordered if len(word) > 1))
