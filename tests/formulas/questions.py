"""The questions that answers.txt and further_answers.txt answer."""

import re
from pathlib import Path

COIN = {"p": (0, 1), "k": range(1, 10), "n": range(10, 31)}
AR1 = {"phi": (-1, 1), "sigma": (0.5, 3)}
AHEAD = AR1 | {"c": (-3, 3), "y_T": (-5, 5), "h": range(1, 9)}
SOFTMAX = {"n": range(3, 5), "z[n]": (-2, 2), "t[n]": "distribution", "j": "1..n", "q[n]": "exp(z) / sum(exp(z))"}
RIDGE = {"n": range(4, 6), "d": range(2, 4), "X[n,d]": (-2, 2), "y[n]": (-2, 2)}
UNIT = (0, 1)

# The right formula, its symbols, and any options.
QUESTIONS = {
    "slope": ("k/p - (n-k)/(1-p)", {"p": (0, 1), "k": (1, 9), "n": (10, 30)}),
    "likelihood": ("k*log(p) + (n-k)*log(1-p)", COIN),
    "gap": ("-log2(1 - phi^2)/2", AR1),
    "marginal": ("sigma^2/(1 - phi^2)", AR1),
    "forecast": ("c*(1 - phi^h)/(1 - phi) + phi^h*y_T", AHEAD),
    "fan": ("sigma^2*(1 - phi^(2*h))/(1 - phi^2)", AHEAD),
    "sigmoid": ("exp(-x)/(1 + exp(-x))^2", {"x": (-4, 4)}),
    "entropy": ("-sum(p*log2(p))", {"n": range(3, 6), "p[n]": "distribution"}),
    "gradient": ("q_j - t_j", SOFTMAX),
    "ridge": ("(X^T X + lambda I)^(-1) X^T y", RIDGE | {"lambda": (0, 3)}),
    "penalty": (
        "||y - X w||^2/(2 sigma^2) + ||w||^2/(2 tau^2)",
        RIDGE | {"w[d]": (-2, 2), "sigma": (0.5, 2), "tau": (0.5, 2)},
        {"up_to_constant": "w"},
    ),
    "error": ("sqrt(p_hat*(1 - p_hat)/n)", {"p_hat": UNIT, "n": range(5, 100)}),
    "smoothing": ("alpha*x_t + (1 - alpha)*x_{t-1}", {"alpha": UNIT, "x_t": (-3, 3), "x_{t-1}": (-3, 3)}),
    "trig": ("sin(x)^2", {"x": (-3, 3)}),
    "root": ("abs(x)", {"x": (-3, 3)}),
    "prior": ("1/(2*lambda)", {"lambda": (0, 5)}),
    "urn": ("1/15", {}),
    "density": ("exp(-(x - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi))", {"x": (-3, 3), "mu": (-1, 1), "sigma": (0.5, 2)}),
    "posterior": ("s*p/(s*p + (1 - c)*(1 - p))", {"s": UNIT, "c": UNIT, "p": UNIT}),
    "gain": ("(P + q)/(P + q + r)", {"P": (0, 5), "q": (0, 5), "r": (0, 5)}),
    "divergence": ("sum(p*log(p/q))", {"n": range(3, 6), "p[n]": "distribution", "q[n]": "distribution"}),
    "poisson": ("lambda^k*exp(-lambda)/k!", {"lambda": (0, 6), "k": range(1, 9)}),
    "target": ("Q + alpha*(r + gamma*M - Q)", {"Q": (-5, 5), "M": (-5, 5), "r": (-2, 2), "alpha": UNIT, "gamma": UNIT}),
    "cube": ("x^(-2/3)/3", {"x": (0, 8)}),
    "spread": ("sum((x - x_bar)^2)/(n - 1)", {"n": range(3, 7), "x[n]": (-3, 3), "x_bar": "sum(x)/n"}),
}


def labelled(file):
    """Each answer's question, its text, and whether it is right."""
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        label, _, rest = line.partition(" ")
        if label == "==":
            question = rest
        elif label != "#":
            for text in rest.split(" ;; "):
                yield question, without_prefix(text) if "!" in label else text, "+" in label


def without_prefix(text):
    """What Python makes of a string that lacks its `r`."""
    return re.sub(r"\\([abfnrtv])", lambda found: "\a\b\f\n\r\t\v"["abfnrtv".index(found[1])], text)
