"""How an explorer is declared."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

# Okabe and Ito's colour-blind-safe palette. The grey is legible on both light and dark themes.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INK = "#7A7A7A"


@dataclass(frozen=True)
class Slider:
    """Whole numbers if `step` is an int. With `log`, `step` is in powers of ten."""

    label: str
    low: float
    high: float
    value: float
    step: float
    log: bool = False

    @property
    def ends(self) -> Sequence[float]:
        return self.low, self.high


@dataclass(frozen=True)
class Menu:
    label: str
    options: Sequence[str]

    @property
    def value(self) -> str:
        return self.options[0]

    @property
    def ends(self) -> Sequence[str]:
        return self.options


@dataclass(frozen=True)
class Text:
    label: str
    value: str

    @property
    def ends(self) -> Sequence[str]:
        return "", self.value * 20, "?! 12 <b>é</b> $x^$"


@dataclass(frozen=True)
class Panel:
    """One pair of axes."""

    x: str
    y: str
    title: str = ""
    xscale: str = "linear"
    yscale: str = "linear"


Control = Slider | Menu | Text


@dataclass(frozen=True)
class Explorer:
    question: str
    panels: Sequence[Panel]
    controls: dict[str, Control]
    draw: Callable[..., str]

    @property
    def defaults(self) -> dict[str, float | str]:
        return {name: control.value for name, control in self.controls.items()}


def explorer(question: str, panels: Sequence[Panel], **controls: Control) -> Callable[[Callable[..., str]], Explorer]:
    """Declare `draw(yours, *axes, **settings)`, which draws one frame and returns it in words."""
    return lambda draw: Explorer(question, panels, controls, draw)


def listed(values: Iterable[float], form: str = ".2f") -> str:
    """Numbers for a sentence."""
    return ", ".join(format(value, form) for value in values)
