"""Bring LaTeX, Python and Unicode to one spelling, and drop what is only for the eye."""

import re
import unicodedata
from itertools import groupby

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {name.title(): GREEK[name].upper() for name in ("gamma", "delta", "theta", "lambda", "sigma", "phi", "omega")}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}

# Without the r prefix, Python turns the \f of \frac into a form feed. Tabs and line ends may also be meant as such.
_LOST = re.compile(
    r"[\a\b\f\v]|\t(?=(?:au|heta|imes|frac|binom|ext[a-z]*|op|o|anh?|ilde|herefore)(?![a-zA-Z]))"
    r"|\r(?=(?:ight|ightarrow|ho|[vV]ert|m|angle|brack|brace)(?![a-zA-Z]))"
    r"|\n(?=abla|eq\b|e [a-z]\})|(?<=[^\s:])\n(?=u\b)"
)
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×∗⊙", "*")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("÷∕⁄", "/")
    | dict.fromkeys("’′", "'")
    | dict.fromkeys("~&\u200b\u2061\u2062\ufeff", " ")
    | dict.fromkeys("⇒⟹⇔⟺∴", r"\implies ")
    | {"∥": "‖", "∣": "|", "∑": r"\sum ", "∏": r"\prod ", "Π": r"\prod ", "√": r"\sqrt ", "∛": r"\cbrt "}
    | {"∞": r"\infty ", "⊤": r"\top ", "≠": r"\ne ", "∈": r"\in ", "≈": r"\approx ", "→": r"\to ", "←": "="}
    | {"ˆ": "^", "∂": r"\partial ", "∇": r"\nabla ", "\u0305": "\u0304", "$": " ", "`": " "}
)
_END = r"(?![a-zA-Z])"
_FONT = r"\\(?:math(?:rm|bf|it|sf|tt|cal|bb)|text(?:rm|bf|it)?|operatorname\*?|boldsymbol|bm|vec|rm|bf|mbox)" + _END
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"#.*|\\q?quad\s*\(?\\text\{[^{}]*\}\)?\s*$|\\(?:tag|label)\{[^{}]*\}|\\(?:begin|end)\{[a-z]+\*?\}", ""),
        (r"^\s*\\boxed\{([^=]*=.*)\}[\s.]*$", r"\1"),
        (r"\\\\(?=[a-zA-Z]{2})", r"\\"),  # doubled, although the string had the r prefix
        (r"\\\\|\\[,;:! ()\[\]]|\\$|\\(?:left|right)\.", " "),
        (rf"\\(?:left|right|[bB]igg?[lr]?|(?:no)?limits){_END}\s*", ""),
        (rf"\\(?:q?quad|displaystyle|textstyle|boxed|nonumber){_END}", " "),
        (rf"(?<=[_^]){_FONT}\s*", ""),
        (rf"{_FONT}\s*\{{\s*(\\?\w+)\.?\s*\}}", r" \1 "),
        (_FONT, " "),
        (rf"\\[dtc]frac{_END}|\\nicefrac", r"\\frac"),
        (rf"\\[dt]binom{_END}", r"\\binom"),
        (rf"\\[lr]?Vert{_END}|\\\|", "‖"),
        (rf"\\(?:[lr]?vert|mid){_END}", "|"),
        (r"\\\{|\\lbrac[ek]", "("),
        (r"\\\}|\\rbrac[ek]", ")"),
        (rf"\\(?:times|ast|odot){_END}", "*"),
        (rf"\\cdot{_END}", "·"),
        (rf"\\div{_END}", "/"),
        (r"\\([_%])", r"\1"),
        (rf"\\(?:intercal){_END}", r"\\top "),
        (rf"\\(?:[rR]ightarrow|[lL]ongrightarrow|Leftrightarrow|iff|therefore){_END}|<?==?>", r"\\implies "),
        (rf":=|==|<-(?= )|\\(?:leftarrow|gets|equiv|coloneqq){_END}", "="),
        (r"->", r"\\to "),
        (r"\\wide(hat|tilde)", r"\\\1"),
        (r"\\overline", r"\\bar"),
        (r"\\(hat|bar|tilde)\s*\{\s*(\\?[^\W\d_]+)\s*(_\w|_\{\w+\})?\s*\}", r" \2_\1\3 "),
        (r"\\(hat|bar|tilde)\s*(\\[a-zA-Z]+|[^\W\d_])", r" \2_\1 "),
        (r"\^(?:\*|\{\*\}|\\star|\{\\star\})", "_star "),
        (r"(?<![a-zA-Z_])(?:(?:np|numpy|math|sp|sym|sympy|scipy|torch|linalg|special)\.)+(?=[a-zA-Z])", " "),
        (r"lambda_(?![\w{(\\])", "lambda"),
        (r"\\log(2|10)(?=\s*\()", r" log\1"),
        (r"\s+for\s+([a-zA-Z])\s+in\s+range\b", r" \\for \1 "),
        (r"(?<=\S)\s+[bn][ia]ts\.?\s*$", ""),
        (r"(?<=\d)\{,\}(?=\d{3})", ""),
        (r"^\s*\d{1,3}(,\d{3})+\s*$", lambda found: found[0].replace(",", "") if found[0].strip()[0] != "0" else ","),
        (r"(?<![\s.,;])[\s.,;]+$", ""),
    ]
]


def with_backslashes(text: str) -> str:
    return _LOST.sub(lambda found: "\\" + "abfnrtv"["\a\b\f\n\r\t\v".index(found[0])], text)


def cleaned(text: str) -> str:
    text = with_backslashes(text)
    text = (text if text.isascii() else _from_unicode(text)).translate(_SIGNS)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return text.strip()


def _from_unicode(text: str) -> str:
    pieces = []
    for tag, run in groupby(text.translate(_SIGNS), lambda each: unicodedata.decomposition(each).partition(" ")[0]):
        plain = unicodedata.normalize("NFKD", "".join(run))
        if tag == "<fraction>":
            plain = r"\frac{" + plain.replace("⁄", "}{") + "}"
        pieces.append({"<super>": "^{%s}", "<sub>": "_{%s}"}.get(tag, "%s") % plain)
    text = "".join(pieces)
    for name, mark in ACCENTS.items():
        text = re.sub(f"(.){mark}", rf"\\{name}{{\1}}", text)
    return text
