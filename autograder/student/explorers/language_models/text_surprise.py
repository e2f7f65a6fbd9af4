"""Typed text, letter by letter, beside prose, random words and random letters."""

import re
from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ...text import ALPHABET, letters
from .. import BLUE, INK, ORANGE, RED, SKY, Panel, Slider, Text, Yours, explorer
from .excerpts import corpus

TRAINING, SAMPLE, SHOWN = 10_000, 300, 40
K = 0.1
NEVER = 10  # how high a letter is drawn if training never saw it in its context


@cache
def _train() -> str:
    return letters(corpus().train_text)[:TRAINING]


@cache
def _samples() -> dict[str, str]:
    rng = np.random.default_rng(0)
    dictionary = sorted(set(letters(corpus().train_text).split()))
    return {
        "prose": letters(corpus().test_text)[:SAMPLE],
        "words": " ".join(rng.choice(dictionary, SAMPLE))[:SAMPLE],
        "letters": "".join(rng.choice(list(ALPHABET), SAMPLE)),
    }


@cache
def _followers(context: str) -> str:
    return "".join(re.findall(f"(?={context}(.))", _train()))


@cache
def _glyph(letter: str) -> Path:
    """Outlines are far quicker to draw than a text artist for each letter."""
    outline = TextPath((0, 0), letter.replace(" ", "·"), size=1, prop=FontProperties(family="monospace"))
    return outline.transformed(Affine2D().scale(1.6, 0.75).translate(0, -0.9))


def _spell_out(ax: Axes, text: str, order: int) -> int:
    """Draw each letter under a bar for how rarely it followed its context. Returns how many never did."""
    bits, never = np.zeros(len(text)), np.zeros(len(text), dtype=bool)
    for place in range(order - 1, len(text)):
        followers = _followers(text[place - order + 1 : place])
        if times := followers.count(text[place]):
            bits[place] = np.log2(len(followers) / times)
        never[place] = not times
    middles = np.arange(len(text)) + 0.5
    ax.vlines(middles, 0, bits, color=SKY, lw=5)
    ax.vlines(middles[never], 0, NEVER, color=RED, lw=1.5)
    ax.plot([], [], "s", color=SKY, label="seen in training")
    ax.plot(middles[never], np.full(never.sum(), NEVER), "x", color=RED, label="never seen: infinite")
    for chosen, colour in ((~never, BLUE), (never, RED)):
        glyphs = [_glyph(text[i]).transformed(Affine2D().translate(i, 0)) for i in np.flatnonzero(chosen).tolist()]
        ax.add_artist(PathPatch(Path.make_compound_path(*glyphs), color=colour, lw=0.3))
    ax.set(xlim=(-0.5, SHOWN + 0.5), ylim=(-1.4, 12.5), yticks=[0, 2, 4, 6, 8])
    ax.legend(loc="upper left", ncols=2, columnspacing=0.8, handletextpad=0.1)
    return int(never.sum())


@explorer(
    "Type anything. Where does the model stumble, and can you write something that it finds easier than real prose?",
    [
        Panel("position", "surprise (bits)", "Your text, before smoothing"),
        Panel("text (the words and letters are random)", "perplexity", f"Whole texts, with k = {K}", yscale="log"),
    ],
    typed=Text("your text", "the government of the zebras quizzed us"),
    order=Slider("order", 1, 5, 3, 1),
)
def draw(yours: Yours, spelling: Axes, scores: Axes, typed: str, order: int) -> str:
    text = letters(typed)[:SHOWN]
    never = _spell_out(spelling, text, order)
    words = f"Of your first {len(text)} characters, {never} never followed their context in {len(_train()):,} read."

    samples = _samples() | {"typed": text}
    untrained = yours("char_perplexity", "", samples["prose"], order, K)
    found = {
        name: yours.remember((sample, order), partial(yours, "char_perplexity", _train(), sample, order, K))
        for name, sample in samples.items()
        if len(sample) >= order
    }
    scores.axhline(len(ALPHABET), color=INK, ls=":", label="blind guessing")
    if None not in (untrained, *found.values()):
        scores.plot(0, untrained, "o", color=ORANGE, ms=9, mfc="none", mew=2, label="yours, untrained")
        scores.plot(np.arange(len(found)) + 1, list(found.values()), "D", color=ORANGE, label="yours")
        listed = ", ".join(f"{name} {score:.3g}" for name, score in found.items())
        words += f" Your perplexities are: {listed}. Untrained, you get {untrained:.3g}, which should be on the line."
    scores.set_xticks(range(len(samples) + 1), ["untrained", *samples], fontsize=9)
    scores.set(xlim=(-0.5, len(samples) + 0.5), yticks=[1, 3, 10, 27, 100], ylim=(1, 1500))
    scores.legend(loc="upper left", ncols=2, borderpad=0)
    return words
