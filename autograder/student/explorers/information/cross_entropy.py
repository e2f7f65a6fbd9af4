"""Cross-entropy against the metered length of a simulated message."""

import numpy as np
from matplotlib.axes import Axes

from .. import BLUE, GREEN, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .messages import bits_sent, four_symbols, message_from


@explorer(
    "You may choose the code but not the source. How short can you make the message?",
    [
        Panel("symbol, and how often p sends it", "word length (bits)", "Two codes"),
        Panel("model: q(A)", "bits per symbol", "The whole bill"),
    ],
    p_first=Slider("source: p(A)", 0, 0.95, 0.4, 0.05),
    q_first=Slider("model: q(A)", 0.05, 0.95, 0.85, 0.05),
)
def draw(yours: Yours, codes: Axes, bill: Axes, p_first: float, q_first: float) -> str:
    p, q, alphabet = four_symbols(p_first), four_symbols(q_first), np.arange(4)
    codes.vlines(alphabet - 0.17, 0, bits_sent(alphabet, p), color=GREEN, lw=19, label="built for p (left)")
    codes.vlines(alphabet + 0.17, 0, bits_sent(alphabet, q), color=BLUE, lw=19, label="built for q (right)")
    codes.set_xticks(alphabet, [f"{letter}: {share:.1%}" for letter, share in zip("ABCD", p, strict=True)])
    codes.set(xlim=(-0.6, 3.6), ylim=(0, 7.6))
    for handle in codes.legend(loc="upper left").get_lines():
        handle.set_linewidth(8)

    message, firsts = message_from(p), np.linspace(0.02, 0.98, 49)
    models = [four_symbols(first) for first in firsts]
    least, spent = bits_sent(message, p).mean(), bits_sent(message, q).mean()
    lengths = [bits_sent(message, model).mean() for model in models]
    bill.fill_between(firsts, least, lengths, color=SKY, alpha=0.6, lw=0, label="added by the wrong code")
    bill.fill_between(firsts, least, facecolor="none", edgecolor=GREEN, hatch="//", label="paid by the best code")
    bill.plot([q_first, q_first], [0, spent], "o-", color=INK, markevery=[1])
    bill.set(xlim=(-0.03, 1.03), ylim=(0, 1.15 * max(lengths)))

    words = f"The simulated message takes {spent:.3f} bits per symbol in the model's code, and {least:.3f} in the best."
    with_ends = [0, *firsts, 1]
    *curve, here = (yours("cross_entropy_bits", p, four_symbols(first)) for first in (*with_ends, q_first))
    if here is not None:
        bill.plot(with_ends, curve, "--", color=ORANGE, lw=2, label="yours")
        words += (
            f" Your cross-entropy is {here:.3f}; your dashed curve should run along the top of the stack. At its ends"
            f" you give {curve[0]:.3f} and {curve[-1]:.3f}. A code with no word for a symbol that is sent costs inf."
        )
    bill.legend(loc="upper center")
    return words
