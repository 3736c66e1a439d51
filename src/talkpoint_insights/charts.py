"""Charts as inline SVG with no script or style of their own: `base.css` dresses them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

COLOURS = 10  # the `color-N` classes of the style sheet
MOST_LABELS = 8
MOST_STEPS = 6


class Point(NamedTuple):
    value: Any  # a number, None for a gap, or (x, y) in a scatter
    tooltip: str
    css: str = ""
    link: str | None = None


def lines(
    labels: Sequence[str],
    series: Sequence[Sequence[Point]],
    title: str,
    tick: Callable[[float], str],
) -> Markup:
    chart = _chart("Line", title, height=290, dots_size=3, include_x_axis=True)
    return _over_periods(chart, labels, series, tick)


def columns(
    labels: Sequence[str], points: Sequence[Point], title: str, tick: Callable[[float], str]
) -> Markup:
    return _over_periods(_chart("Bar", title, height=220), labels, [points], tick)


def scatter(points: Sequence[Point], title: str) -> Markup:
    """The axes of a projection mean nothing, so none is drawn."""
    hidden = {"show_x_labels": False, "show_y_labels": False}
    return _draw(_chart("XY", title, height=580, stroke=False, dots_size=4, **hidden), [points])


def _chart(kind: str, title: str, **settings: Any) -> Any:
    import pygal  # only a page with a chart pays for it

    chart = getattr(pygal, kind)(width=960, margin=8, show_legend=False, js=[], css=[], **settings)
    chart.add_xml_filter(lambda svg: _bare(svg, title))
    return chart


def _over_periods(
    chart: Any,
    labels: Sequence[str],
    series: Sequence[Sequence[Point]],
    tick: Callable[[float], str],
) -> Markup:
    chart.x_labels = labels
    chart.x_labels_major_every = math.ceil(len(labels) / MOST_LABELS)
    chart.show_minor_x_labels = False
    chart.truncate_label = -1
    chart.margin_right = 36
    chart.y_labels = _ticks(max(point.value or 0 for points in series for point in points))
    chart.value_formatter = tick
    return _draw(chart, series)


def _ticks(highest: float) -> list[float]:
    """Round steps from zero that reach past the highest value, where pygal's stop short of it."""
    least = (highest or 1) / MOST_STEPS
    power = 10 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    step = max(step, 1) if isinstance(highest, int) else step
    return [n * step for n in range(math.ceil((highest or 1) / step) + 1)]


def _draw(chart: Any, series: Sequence[Sequence[Point]]) -> Markup:
    for points in series:
        chart.add("", [_cell(point) for point in points], allow_interruptions=True)
    return Markup(chart.render(is_unicode=True, disable_xml_declaration=True))


def _cell(point: Point) -> dict[str, Any]:
    cell = {"value": point.value, "tooltip": point.tooltip, "node": {"data-css": point.css}}
    return cell | ({"xlink": {"href": point.link}} if point.link else {})


def _bare(svg: Any, title: str) -> Any:
    """Drop what pygal adds for its own script and style, which the pages' policy forbids."""
    for parent in list(svg.iter()):
        for child in list(parent):
            unused = child.tag in ("defs", "desc") or not isinstance(child.tag, str)
            if unused or child.get("class") in ("background", "tooltip"):
                parent.remove(child)
        if css := parent.attrib.pop("data-css", ""):
            parent.set("class", f"{parent.get('class')} {css}")
        for name in ("cx", "cy", "x", "y", "width", "height"):
            if parent is not svg and name in parent.attrib:
                parent.set(name, f"{float(parent.get(name)):.1f}")
    svg.remove(svg.find("title"))
    svg.attrib.pop("id")
    svg.attrib.update({"role": "group", "aria-label": title})
    return svg
