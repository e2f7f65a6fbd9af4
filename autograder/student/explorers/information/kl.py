"""KL divergence against the bits that the wrong code wastes on a simulated message."""

import numpy as np
from matplotlib.axes import Axes

from .. import BLUE, GREEN, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .messages import LENGTH, bits_wasted, four_symbols, message_from


@explorer(
    "A model saves bits on every symbol that it overrates. Can you find one that saves bits overall?",
    [
        Panel("symbol", "extra bits per symbol", "Costs and savings"),
        Panel("symbols sent", "extra bits per symbol", "The average so far", xscale="log"),
    ],
    p_first=Slider("source: p(A)", 0, 1, 0.5, 0.05),
    q_first=Slider("model: q(A)", 0, 1, 0.9, 0.05),
)
def draw(yours: Yours, terms: Axes, running: Axes, p_first: float, q_first: float) -> str:
    p, q = four_symbols(p_first), four_symbols(q_first)
    message = message_from(p)
    wasted = bits_wasted(message, p, q)
    by_symbol, total = np.bincount(message, wasted, minlength=len(p)) / LENGTH, wasted.mean()
    heights = np.append(by_symbol, total)
    reach = np.abs(heights[np.isfinite(heights)]).max(initial=0.1)
    colours = [SKY if each > 0 else GREEN for each in by_symbol]
    terms.vlines(range(5), 0, heights.clip(max=1.6 * reach), colors=[*colours, BLUE], lw=34)
    for place in np.flatnonzero(np.isinf(heights)).tolist():
        terms.text(place, -0.2 * reach, "infinite", ha="center")
    terms.axhline(0, color=INK, lw=0.8)
    terms.set_xticks(range(5), [*"ABCD", "total"])
    terms.set(xlim=(-0.6, 4.6), ylim=(-0.8 * reach, 1.6 * reach))

    sent = np.arange(1, LENGTH + 1)
    average = np.cumsum(wasted) / sent
    finite = average[np.isfinite(average)]
    low, high = finite.min(initial=0), finite.max(initial=0.1)
    running.plot(sent, average.clip(max=100 * (high - low)), color=BLUE, label="simulated message")
    running.axhline(0, color=INK, lw=0.8)
    running.set(xlim=(1, LENGTH), ylim=(low - 0.1 * (high - low), high + 0.45 * (high - low)))

    costs, savings = by_symbol.clip(min=0).sum(), abs(by_symbol.clip(max=0).sum())
    words = (
        f"Over {LENGTH:,} symbols the model's code loses {costs:.3f} bits per symbol on the bars above the line and"
        f" saves {savings:.3f} on those below, a total of {abs(total):.3f}."
    )
    if np.isinf(total):
        words = "The model rules out a symbol that the source sends. Its code has no word for it, so the cost is inf."
    if (divergence := yours("kl_bits", p, q)) is not None:
        terms.plot(4, divergence, "D", color=ORANGE, ms=9, label="yours")
        terms.legend(loc="upper left")
        running.axhline(divergence, ls="--", color=ORANGE, lw=2, label="yours")
        words += f" Your divergence is {divergence:.3f}; the running average should end on your dashed line."
    running.legend()
    return words
