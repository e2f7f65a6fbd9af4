"""One figure for the life of an explorer. A frame replaces the data, and reuses the axes' pixels while they hold."""

import io
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..calls import Sink
from .model import INK, Explorer
from .yours import Yours

STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),  # the notebook's own theme shows through
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.grid", "legend.frameon"], False),
    "figure.figsize": (8.8, 3.5),
    "figure.dpi": 100,
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,
    "legend.fontsize": 9,
    "legend.loc": "upper right",  # "best" searches every point of every line
    "text.parse_math": False,
}


class Frame(NamedTuple):
    png: bytes
    caption: str
    notes: list[str]


def lay_out(figure: Figure, explorer: Explorer) -> list[Axes]:
    margins = {"left": 0.085, "right": 0.98, "bottom": 0.15, "top": 0.91, "wspace": 0.14 * len(explorer.panels)}
    axes = list(figure.subplots(1, len(explorer.panels), squeeze=False, gridspec_kw=margins)[0])
    for ax, panel in zip(axes, explorer.panels, strict=True):
        ax.set(xlabel=panel.x, ylabel=panel.y, title=panel.title, xscale=panel.xscale, yscale=panel.yscale)
        # Fixed label positions spare Matplotlib from measuring every tick label twice a frame.
        ax.xaxis.set_label_coords(0.5, -0.115)
        ax.yaxis.set_label_coords((-0.062 if len(axes) < 3 else -0.048) / ax.get_position().width, 0.5)
        for axis in (ax.xaxis, ax.yaxis):
            if axis.get_scale() == "log":
                axis.set_major_formatter("{x:g}")
                axis.minorticks_off()
            else:
                axis.get_major_locator().set_params(nbins=5)
    return axes


class Canvas:
    def __init__(self, explorer: Explorer, namespace: dict[str, Any]) -> None:
        self._explorer = explorer
        self._yours = Yours(namespace)
        self._backdrop: tuple[object, Any] = (None, None)
        with mpl.rc_context(STYLE):
            self._canvas = FigureCanvasAgg(Figure())
            self.axes = lay_out(self._canvas.figure, explorer)

    def frame(self, **settings: Any) -> Frame:
        with mpl.rc_context(STYLE), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._yours.start_frame()
            try:
                caption = self._draw(self._yours, settings)
                notes = list(self._yours.notes.values())
            except Exception:
                # If the drawing itself is at fault, this raises again.
                caption = self._draw(Yours({}), settings)
                notes = ["Your results could not be drawn with these settings, so they are left out."]
        png = io.BytesIO()
        pixels = Image.frombuffer("RGBA", self._canvas.get_width_height(), bytes(self._canvas.buffer_rgba()))
        pixels.save(png, "png", compress_level=1)
        return Frame(png.getvalue(), caption, notes)

    def _draw(self, yours: Yours, settings: dict[str, Any]) -> str:
        for ax in self.axes:
            for artist in _data(ax):
                artist.remove()
            ax.containers.clear()
            ax.relim()
            ax.set_autoscale_on(True)
        with redirect_stdout(Sink()), redirect_stderr(Sink()):
            caption = self._explorer.draw(yours, *self.axes, **settings)
        self._paint()
        return caption

    def _paint(self) -> None:
        artists = [artist for ax in self.axes for artist in sorted(_data(ax), key=Artist.get_zorder)]
        look = [_look(ax) for ax in self.axes]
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


def _data(ax: Axes) -> list[Artist]:
    drawn = (*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, ax.get_legend())
    return [artist for artist in drawn if artist is not None]


def _look(ax: Axes) -> list[object]:
    """What decides how the empty axes appear."""
    look: list[object] = [ax.get_xlim(), ax.get_ylim(), ax.get_title(), ax.get_aspect()]
    for axis in (ax.xaxis, ax.yaxis):
        ticks = list(axis.get_majorticklocs())
        look += [axis.get_label_text(), axis.get_scale(), ticks, axis.get_major_formatter().format_ticks(ticks)]
    return look
