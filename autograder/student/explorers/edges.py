"""No result of the student's vanishes: whatever is drawn in their colour and misses the axes is marked at the edge."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import StepPatch
from matplotlib.transforms import Transform

from ..values import Array
from .model import ORANGE

_HUGE = 1e100  # stands in for an infinity, which a transform would turn into NaN
_SLACK = 0.005  # of the axes' size: a point this near the edge still shows
_PLACES = 16  # along an edge; marks closer together would merge into a bar
# For each edge: its arrowhead, the coordinate that passes it, in which direction, and its name.
_EDGES = (("^", 1, 1, "above"), ("v", 1, -1, "below"), (">", 0, 1, "right of"), ("<", 0, -1, "left of"))


def mark_edges(ax: Axes) -> str:
    """Mark the student's points that lie beyond the axes or are NaN, and say so in words."""
    drawn = [(points, transform) for points, transform in _their_points(ax) if len(points)]
    if not drawn:
        return ""
    ax.get_xlim(), ax.get_ylim()  # settles any limits that are still to be found from the data
    values = np.concatenate([points for points, _ in drawn])
    places = np.concatenate([_place(ax, points, transform) for points, transform in drawn])
    lost = np.isnan(values)
    found = []
    for marker, axis, sign, side in _EDGES:
        beyond = (sign * (places[:, axis] - 0.5) > 0.5 + _SLACK) & ~lost.any(axis=1)
        if beyond.any():
            _mark(ax, places[beyond], marker)
            furthest = sign * np.max(sign * values[beyond, axis])
            found.append(f"lie {side} the picture, as far as {furthest:.3g} (arrowheads)")
    if lost.any():
        _mark(ax, np.where(lost, 0, places)[lost.any(axis=1)], "X")
        found.append("are NaN, not a number (crosses at the edge)")
    where = f"In “{ax.get_title()}”, some" if ax.get_title() else "Some"
    return f"{where} of your results {', and some '.join(found)}." if found else ""


def _their_points(ax: Axes) -> Iterator[tuple[Array, Transform]]:
    for line in ax.lines:
        if _theirs(line.get_color()):
            yield np.asarray(line.get_xydata()), line.get_transform()
    for patch in ax.patches:
        if isinstance(patch, StepPatch) and _theirs(patch.get_facecolor() if patch.fill else patch.get_edgecolor()):
            heights, edges, _ = patch.get_data()
            yield np.c_[(edges[:-1] + edges[1:]) / 2, heights][heights != 0], ax.transData
        elif _theirs(patch.get_facecolor() if patch.fill else patch.get_edgecolor()):
            yield patch.get_patch_transform().transform(patch.get_path().vertices), patch.get_data_transform()
    for group in ax.collections:
        if isinstance(group, PathCollection) and _theirs(*group.get_facecolor(), *group.get_edgecolor()):
            yield np.ma.getdata(group.get_offsets()), group.get_offset_transform()
        elif isinstance(group, LineCollection) and _theirs(*group.get_edgecolor()):
            yield from ((np.asarray(path.vertices), group.get_transform()) for path in group.get_paths())


def _theirs(*colours: object) -> bool:
    return any(to_rgb(colour) == to_rgb(ORANGE) for colour in colours)  # type: ignore[arg-type]


def _place(ax: Axes, points: Array, transform: Transform) -> Array:
    """As shares of the axes' width and height."""
    finite = np.nan_to_num(points, nan=1).clip(-_HUGE, _HUGE)
    return np.asarray(ax.transAxes.inverted().transform(transform.transform(finite)))


def _mark(ax: Axes, places: Array, marker: str) -> None:
    places = places.clip(0, 1)
    _, apart = np.unique(np.round(places * _PLACES), axis=0, return_index=True)
    style = {"color": ORANGE, "ms": 7, "zorder": 4, "clip_on": False}
    ax.plot(*places[apart].T, marker, transform=ax.transAxes, scalex=False, scaley=False, **style)  # type: ignore[arg-type]
