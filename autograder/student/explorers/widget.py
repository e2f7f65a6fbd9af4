"""An explorer as ipywidgets: the question, the controls, the picture and the picture in words."""

import math
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from ..cards import inline
from .canvas import Canvas
from .model import Control, Explorer, Menu, Text


def show(explorer: Explorer, namespace: dict[str, Any]) -> None:
    display(build(explorer, namespace))


def build(explorer: Explorer, namespace: dict[str, Any]) -> Any:
    canvas = Canvas(explorer, namespace)
    controls = {name: control_widget(control) for name, control in explorer.controls.items()}
    picture = widgets.Image(format="png", layout={"max_width": "100%", "width": "880px"})
    words = widgets.HTML()

    def redraw(_change: object = None) -> None:
        frame = canvas.frame(**{name: control.value for name, control in controls.items()})
        picture.value = frame.png
        notes = "".join(f"<br><i>{inline(note)}</i>" for note in frame.notes)
        words.value = _paragraph(inline(frame.caption) + notes, 'aria-live="polite"')

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()
    question = widgets.HTML(_paragraph(f"<b>{inline(explorer.question)}</b>"))
    panel = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap", "max_width": "900px"})
    return widgets.VBox([question, panel, picture, words])


def _paragraph(html: str, attributes: str = "") -> str:
    return f'<div {attributes} style="line-height:1.5;max-width:880px;white-space:pre-line">{html}</div>'


def control_widget(control: Control) -> Any:
    shared = {"description": control.label, "value": control.value, "style": {"description_width": "160px"}}
    shared["layout"] = {"width": "860px" if isinstance(control, Text) else "430px", "max_width": "100%"}
    if isinstance(control, Menu):
        return widgets.Dropdown(options=control.options, **shared)
    if isinstance(control, Text):
        return widgets.Text(**shared)
    if control.log:
        low, high = math.log10(control.low), math.log10(control.high)
        return widgets.FloatLogSlider(min=low, max=high, step=control.step, **shared)
    if isinstance(control.step, int):
        return widgets.IntSlider(min=control.low, max=control.high, step=control.step, **shared)
    return widgets.FloatSlider(min=control.low, max=control.high, step=control.step, readout_format=".4g", **shared)
