"""One panel as an image of its own, so that a narrow window can stack the panels."""

import io
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, FigureBase
from PIL import Image

from .model import INK, RED, Panel

HEIGHT = 340  # pixels, like the margins
_LEFT, _RIGHT, _BOTTOM, _TOP = 66, 14, 48, 44

STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),  # the notebook's own theme shows through
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.grid", "legend.frameon"], False),
    **dict.fromkeys(["figure.autolayout", "figure.constrained_layout.use", "text.usetex", "text.parse_math"], False),
    **dict.fromkeys(["axes.labelsize", "xtick.labelsize", "ytick.labelsize", "font.size"], 10),
    "figure.dpi": 100,
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,
    "legend.fontsize": 9,
    "legend.loc": "upper right",  # "best" searches every point of every line
}


def panel_width(panels: int) -> int:
    """In pixels. Two or three panels fill a notebook's width, and any one is legible in a third of that."""
    return 440 if panels < 3 else 300


def lay_out(figure: FigureBase, panel: Panel, width: int) -> Axes:
    left = _LEFT if width > 300 else _LEFT - 12
    wide, high = width - left - _RIGHT, HEIGHT - _BOTTOM - _TOP
    ax = figure.add_axes((left / width, _BOTTOM / HEIGHT, wide / width, high / HEIGHT))
    ax.set(xlabel=panel.x, ylabel=panel.y, title=panel.title, xscale=panel.xscale, yscale=panel.yscale)
    # Fixed label positions spare Matplotlib from measuring every tick label twice a frame.
    ax.xaxis.set_label_coords(0.5, -29 / high)
    ax.yaxis.set_label_coords((17 - left) / wide, 0.5)
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            axis.set_major_formatter("{x:g}")
            axis.minorticks_off()
        else:
            ax.locator_params("x" if axis is ax.xaxis else "y", nbins=5)
    return ax


class Picture:
    """One figure for the life of a panel. A frame replaces the data, and reuses the axes' pixels while they hold."""

    def __init__(self, panel: Panel, width: int) -> None:
        self._canvas = FigureCanvasAgg(Figure((width / STYLE["figure.dpi"], HEIGHT / STYLE["figure.dpi"])))
        self._backdrop: tuple[object, Any] = (None, None)
        self.ax = lay_out(self._canvas.figure, panel, width)

    def clear(self) -> None:
        for artist in self._data():
            artist.remove()
        self.ax.containers.clear()
        self.ax.relim()
        self.ax.set_autoscale_on(True)

    def warn(self, words: str) -> None:
        self.ax.text(0.02, 0.995, words, color=RED, size=9, va="top", transform=self.ax.figure.transFigure)

    def png(self) -> bytes:
        artists, look = sorted(self._data(), key=Artist.get_zorder), self._look()
        if look == self._backdrop[0]:
            self._canvas.restore_region(self._backdrop[1])
        else:
            for artist in artists:
                artist.set_visible(False)
            self._canvas.draw()
            self._backdrop = look, self._canvas.copy_from_bbox(self._canvas.figure.bbox)
        for artist in artists:
            artist.set_visible(True)
            self._canvas.figure.draw_artist(artist)
        png = io.BytesIO()
        pixels = Image.frombuffer("RGBA", self._canvas.get_width_height(), bytes(self._canvas.buffer_rgba()))
        pixels.save(png, "png", compress_level=1)
        return png.getvalue()

    def _data(self) -> list[Artist]:
        ax = self.ax
        drawn = (*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, ax.get_legend())
        return [artist for artist in drawn if artist is not None]

    def _look(self) -> list[object]:
        """What decides how the empty axes appear."""
        ax = self.ax
        look: list[object] = [ax.get_xlim(), ax.get_ylim(), ax.get_title(), ax.get_aspect()]
        for axis in (ax.xaxis, ax.yaxis):
            ticks = list(axis.get_majorticklocs())
            look += [axis.get_label_text(), axis.get_scale(), ticks, axis.get_major_formatter().format_ticks(ticks)]
        return look
