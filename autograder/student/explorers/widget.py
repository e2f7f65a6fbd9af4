"""An explorer in a notebook: live as core ipywidgets, and as a still that is saved with the notebook."""

import base64
import math
import uuid
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from ..cards import inline
from .canvas import Canvas, Frame
from .model import Control, Explorer, Menu, Text
from .watching import watch

# Each label stands above its control, where no length cuts it off.
_LIVE_STYLE = """
.explorer-control {flex-wrap: wrap; height: auto}
.explorer-control > .widget-label {flex: 0 0 100%; text-align: left; white-space: normal; line-height: 1.4; margin: 0}
.explorer-control > input, .explorer-control > select {flex: 1 1 0; height: 28px}
.explorer-control > .slider-container {margin-left: 10px !important}
"""
# A picture cannot know the theme, so its colours suit both. On a dark one they can be lifted.
_DARK_STYLE = """
[data-jp-theme-light=false] .explorer-pictures img {filter: contrast(0.7) brightness(1.35)}
"""
# Where the kernel has gone, JupyterLab leaves only the words "model not found" in a widget's place.
_STILL_STYLE = """
.jp-OutputArea:has(.explorer-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) {display: none}
"""
_RUN_AGAIN = "Run this cell to use the controls."


class _Live(widgets.VBox):  # type: ignore[misc]
    def __repr__(self) -> str:
        """Shown wherever widgets are not."""
        return _RUN_AGAIN


class View:
    def __init__(self, explorer: Explorer, namespace: dict[str, Any]) -> None:
        self._explorer = explorer
        self._canvas = Canvas(explorer, namespace)
        self._still: Any = None
        self._id = f"explorer-{uuid.uuid4().hex}"
        width = self._canvas.width
        # Panels shrink by a fifth at most to stay side by side, and are stacked below that.
        self._fit = {"flex": f"1 1 {0.8 * width:.0f}px", "max_width": f"min({width}px, 100%)", "min_width": "0"}
        self.controls = {name: control_widget(control) for name, control in explorer.controls.items()}
        self.pictures = [widgets.Image(format="png", layout=self._fit | {"margin": "0"}) for _ in explorer.panels]
        self.words = widgets.HTML()
        # The live widgets carry the rule that hides the still, so it appears exactly when they are gone.
        style = f"<style>{_LIVE_STYLE}{_DARK_STYLE}.{self._id} {{display: none}}</style>"
        rows = {"flex_flow": "row wrap", "align_items": "flex-start", "max_width": "900px"}
        controls = widgets.Box(list(self.controls.values()), layout=rows)
        pictures = widgets.Box(self.pictures, layout=rows).add_class("explorer-pictures")
        self.widget = _Live([widgets.HTML(style + self._question()), controls, pictures, self.words])
        for control in self.controls.values():
            control.observe(self.redraw, "value")
        self.redraw()

    def show(self) -> None:
        display(self.widget)
        self._still = display(self._as_still(), raw=True, display_id=True)
        watch(self._explorer.question, self)

    @property
    def outdated(self) -> bool:
        return self._canvas.yours.outdated

    def redraw(self, _change: object = None) -> None:
        self._present(self._canvas.frame(**{name: control.value for name, control in self.controls.items()}))

    def give_up(self, reason: str) -> None:
        self._present(self._frame._replace(notes=[reason]))

    def _present(self, frame: Frame) -> None:
        self._frame = frame
        for picture, png in zip(self.pictures, frame.pictures, strict=True):
            picture.value = png
        self.words.value = _paragraph(_in_words(frame), 'aria-live="polite"')
        if self._still:
            self._still.update(self._as_still(), raw=True)

    def _question(self) -> str:
        return _paragraph(f"<b>{inline(self._explorer.question)}</b>")

    def _as_still(self) -> dict[str, str]:
        settings = "; ".join(
            f"{each.description}: {format(each.value, '' if isinstance(each.value, str) else '.4g')}"
            for each in self.controls.values()
        )
        fit = ";".join(f"{name.replace('_', '-')}:{value}" for name, value in self._fit.items())
        images = "".join(
            f'<img alt="{escape(panel.title)}" style="{fit}" src="{_address(png)}">'
            for panel, png in zip(self._explorer.panels, self._frame.pictures, strict=True)
        )
        parts = [
            self._question(),
            _paragraph(f"{escape(settings)}\n<i>This picture is a saved one. {_RUN_AGAIN}</i>"),
            f'<div style="display:flex;flex-wrap:wrap;align-items:flex-start;max-width:900px">{images}</div>',
            _paragraph(_in_words(self._frame)),
        ]
        html = f'<div class="explorer-still explorer-pictures {self._id}">{"".join(parts)}</div>'
        html += f"<style>{_STILL_STYLE}{_DARK_STYLE}</style>"
        return {"text/html": html, "text/plain": "\n".join([self._frame.caption, *self._frame.notes])}


def _address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _in_words(frame: Frame) -> str:
    return inline(frame.caption) + "".join(f"<br><i>{inline(note)}</i>" for note in frame.notes)


def _paragraph(html: str, attributes: str = "") -> str:
    return f'<div {attributes} style="line-height:1.5;max-width:880px;white-space:pre-line">{html}</div>'


def control_widget(control: Control) -> Any:
    shared = {"description": control.label, "value": control.value, "style": {"description_width": "initial"}}
    width = 550 if isinstance(control, Text) else 270
    shared["layout"] = {"width": f"{width}px", "max_width": "calc(100% - 10px)", "margin": "6px 8px 0 2px"}
    if isinstance(control, Menu):
        widget = widgets.Dropdown(options=control.options, **shared)
    elif isinstance(control, Text):
        widget = widgets.Text(**shared)
    elif control.log:
        low, high = math.log10(control.low), math.log10(control.high)
        widget = widgets.FloatLogSlider(min=low, max=high, step=control.step, **shared)
    elif isinstance(control.step, int):
        widget = widgets.IntSlider(min=control.low, max=control.high, step=control.step, **shared)
    else:
        decimals = max(len(f"{each:.6f}".rstrip("0").partition(".")[2]) for each in (control.step, control.low))
        shared["readout_format"] = f".{decimals}f" if control.step >= 1e-6 else ".4g"
        widget = widgets.FloatSlider(min=control.low, max=control.high, step=control.step, **shared)
    return widget.add_class("explorer-control")
