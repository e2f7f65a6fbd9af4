"""Random expressions, each in three notations, with its value in floats. It shares nothing with the reader."""

import math
from typing import NamedTuple

# LaTeX, Python, Unicode, and the name in the question.
SYMBOLS = [
    ("p", "p", "p", "p"),
    ("n", "n", "n", "n"),
    (r"\sigma ", "sigma", "σ", "sigma"),
    (r"\lambda ", "lam", "λ", "lambda"),
    (r"\hat{\theta}", "theta_hat", "θ̂", "theta_hat"),
    ("x_{t-1}", "x[t-1]", "xₜ₋₁", "x_t-1"),
    ("x_t", "x_t", "xₜ", "x_t"),
]
DECLARED = dict.fromkeys(("p", "n", "sigma", "lambda", "theta_hat", "x_{t-1}", "x_t"), (0.5, 2))
SUM, PRODUCT, POWER, ATOM = range(4)


class Printed(NamedTuple):
    latex: str
    python: str
    unicode: str
    value: float
    binding: int

    def within(self, binding):
        if self.binding >= binding:
            return self
        return Printed(rf"\left({self.latex}\right)", f"({self.python})", f"({self.unicode})", self.value, ATOM)


# The three layouts, how tightly each operand must bind, how tightly the whole does, and the value.
RULES = [
    ("A + B", "A + B", "A + B", (SUM, PRODUCT), SUM, lambda a, b: a + b),
    ("A - B", "A - B", "A − B", (SUM, PRODUCT), SUM, lambda a, b: a - b),
    ("-A", "-A", "−A", (PRODUCT,), SUM, lambda a: -a),
    (r"A \cdot B", "A*B", "A × B", (PRODUCT, POWER), PRODUCT, lambda a, b: a * b),
    (r"3A\,B", "3*A*B", "3·A B", (ATOM, ATOM), PRODUCT, lambda a, b: 3 * a * b),
    (r"\frac{A}{B}", "A/B", "A ÷ B", (PRODUCT, POWER), PRODUCT, lambda a, b: a / b),
    (r"\tfrac12 A", "0.5*A", "½A", (ATOM,), PRODUCT, lambda a: a / 2),
    ("A^2", "A**2", "A²", (ATOM,), POWER, lambda a: a**2),
    ("A^{-1}", "A**-1", "A⁻¹", (ATOM,), POWER, lambda a: 1 / a),
    ("A^{B}", "A**B", "A^(B)", (ATOM, ATOM), POWER, math.pow),
    ("e^{A}", "np.exp(A)", "exp(A)", (SUM,), POWER, math.exp),
    (r"\ln(A)", "math.log(A)", "ln(A)", (SUM,), POWER, math.log),
    (r"\log_2{(A)}", "np.log2(A)", "log₂(A)", (SUM,), POWER, math.log2),
    (r"\sqrt{A}", "sqrt(A)", "√(A)", (SUM,), POWER, math.sqrt),
    (r"\sqrt[3]{A}", "np.cbrt(A)", "∛(A)", (SUM,), POWER, math.cbrt),
    (r"\sin^2(A)", "np.sin(A)**2", "sin²(A)", (SUM,), POWER, lambda a: math.sin(a) ** 2),
    (r"\arctan(A)", "math.atan(A)", "arctan(A)", (SUM,), POWER, math.atan),
    (r"\lvert A\rvert ", "abs(A)", "|A|", (ATOM,), POWER, abs),
    (r"\sum_{j=1}^{3} j A", "sum(j*A for j in range(1, 4))", "∑ⱼ₌₁³ j·A", (ATOM,), SUM, lambda a: 6 * a),
]


def expression(rng, values, depth):
    """It raises an ArithmeticError or a ValueError if it has no value."""
    if not depth or rng.random() < 0.15:
        if rng.random() < 0.2:
            number = rng.choice(["2", "7", "12", "0.25"])
            return Printed(number, number, number, float(number), POWER)
        *spellings, name = rng.choice(SYMBOLS)
        return Printed(*spellings, values[name], ATOM)
    *layouts, places, binding, function = rng.choice(RULES)
    operands = [expression(rng, values, depth - 1).within(place) for place in places]
    texts = [
        layout.translate({ord(letter): operand[notation] for letter, operand in zip("AB", operands, strict=False)})
        for notation, layout in enumerate(layouts)
    ]
    value = function(*(operand.value for operand in operands))
    if not 1e-4 < abs(value) < 1e4:  # floats would be no judge of it
        raise ArithmeticError
    return Printed(*texts, value, binding)
