"""The picture of a student's sequence against the right one, as coordinates for an inline SVG."""

from dataclasses import dataclass

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 440, 190, 58, 26, 34

Points = list[tuple[float, float]]


@dataclass
class Chart:
    yours: Points
    expected: Points
    y_ticks: list[tuple[float, str]]
    x_ticks: list[tuple[float, str]]


def chart(series: list[list[float | None]]) -> Chart | None:
    values = [value for each in series for value in each if value is not None]
    if not values or not 0 < (span := max(values) - min(values)) < 1e300:
        return None
    last = len(series[1]) - 1

    def x(index: int) -> float:
        return round(LEFT + 12 + (WIDTH - LEFT - 24) * index / last, 1)

    def y(value: float) -> float:
        return round(TOP + (HEIGHT - TOP - BOTTOM - 8) * (max(values) - value) / span, 1)

    yours, expected = ([(x(i), y(v)) for i, v in enumerate(each) if v is not None] for each in series)
    levels = (min(values), min(values) + span / 2, max(values))
    x_ticks = [(x(i), str(i)) for i in range(0, last + 1, last // 8 + 1)]
    return Chart(yours, expected, [(y(level), f"{level:.3g}") for level in levels], x_ticks)
