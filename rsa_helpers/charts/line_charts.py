"""Series along a numeric axis: as steps, as joined lines, or as stacked ridges."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rsa_helpers.charts import vega
from rsa_helpers.charts.axes import (
    Limits,
    compute_bin_edges,
    fit_limits,
    is_continuous,
    round_to_resolution,
)
from rsa_helpers.charts.bar_charts import MAX_BAR_COUNT
from rsa_helpers.charts.colours import SeriesStyle, assign_styles, colour_of
from rsa_helpers.charts.number_tables import (
    NumberTable,
    format_number,
    prefix_name,
    tabulate_series,
)
from rsa_helpers.charts.panels import Panel
from rsa_helpers.charts.series import PLOT_ADVICE, get_value_name, read_points, read_series
from rsa_helpers.core.logspace import Array
from rsa_helpers.core.tables import Table
from rsa_helpers.showing.chart_rendering import Records, Spec
from rsa_helpers.theme import SLATE

HEIGHT, RIDGE_HEIGHT = 190, 22
MAX_SERIES_COUNT = 500
POINTS_ONLY_DASH = (4, 5)  # in the legend, for a series without a line
Y_AXIS_OPTIONS = {
    "minExtent": 44,  # the width of "0.0005", so new limits do not move the plot area
    "labelExpr": "length(datum.label) > 9 ? format(datum.value, '.3~g') : datum.label",
}
STEP_INTERPOLATION = {"interpolate": "step-after"}
LINE_ENCODING = {
    "stroke": vega.COLOUR_FIELD,
    "strokeDash": {"field": "dash", "type": "nominal", "scale": None},
}
MARKER_LABEL = {
    "type": "text",
    "y": {"expr": "6 + 14 * datum.index"},
    "align": {"expr": "datum.isRight ? 'right' : 'left'"},
    "dx": {"expr": "datum.isRight ? -4 : 4"},
}
Markers = Mapping[str, float] | None


class SeriesChart:
    """Named series over ascending numbers, and the panel layout that the three charts share."""

    def __init__(self, source: Any, x: Any, x_title: str | None, y_title: str | None) -> None:
        labels, series = read_series(source, x, numeric=True)
        self.values = np.concatenate([*series.values()])
        if not is_continuous(labels):
            suits_bars = self.values.size <= MAX_BAR_COUNT and self.values.min() >= 0
            raise ValueError(
                f"The x axis needs two or more numbers, but {labels.name!r} starts with "
                f"{labels[0]!r}. {'Use charts.bars.' if suits_bars else PLOT_ADVICE}"
            )
        if len(series) > MAX_SERIES_COUNT:
            raise ValueError(
                f"source has {len(series)} series; the limit is {MAX_SERIES_COUNT}. {PLOT_ADVICE}"
            )
        xs = np.array(labels, dtype=float)
        order = xs.argsort()
        self.xs, self.series = xs[order], {name: ys[order] for name, ys in series.items()}
        self.x_title = x_title or labels.name
        self.y_title = get_value_name(source) if y_title is None else y_title

    def get_step_edges(self) -> Array:
        """Return the bin edges for a chart whose steps rise from 0."""
        if self.values.min() < 0:
            raise ValueError(
                f"This chart starts at 0, but source has {self.values.min():g}. Use charts.lines."
            )
        return compute_bin_edges(self.xs)

    def tabulate(self) -> NumberTable:
        return tabulate_series(self.x_title, self.xs.tolist(), self.series, self.y_title)

    def describe_modes(self) -> str:
        sentences = []
        for name, values in self.series.items():
            modes = np.flatnonzero(values >= values.max() * (1 - 1e-9))
            first, last = map(format_number, self.xs[modes[[0, -1]]])
            conjunction = "to" if modes[-1] - modes[0] < len(modes) else "and"
            location = first if first == last else f"{first} {conjunction} {last}"
            height = format_number(values.max()) if values.max() > 1 else f"{values.max():.3g}"
            sentences.append(prefix_name(name, f"highest ({height}) at {location}"))
        return "\n".join(sentences)

    def create_panel(
        self,
        title: str,
        summary: str,
        layers: list[tuple[str, Spec, Spec]],
        data: dict[str, Records],
        x_values: Array,
        markers: Markers,
        limits: Limits,
        styles: Mapping[str, SeriesStyle],
        height: int = HEIGHT,
    ) -> Panel:
        """Draw `layers`, each (dataset, mark, encoding), on an x axis that spans `x_values`.

        A chart without `styles` labels its series itself, so it has no legend and no y axis.
        """
        low, high = float(x_values.min()), float(x_values.max())
        x = vega.encode_quantity("x", self.x_title, low, high, grid=not styles)
        y = vega.encode_quantity("y", self.y_title, *vega.VALUE_LIMITS, **Y_AXIS_OPTIONS)
        shared = {"x": x, "y": y if styles else {**y, "axis": None}, "detail": {"field": "series"}}
        rule = {"type": "rule", "color": SLATE, "strokeDash": [4, 3]}
        layer_specs = [
            vega.create_layer(name, mark, **shared | layer_encoding)
            for name, mark, layer_encoding in layers
        ]
        if markers:
            layer_specs.append(vega.create_layer("marks", rule, x=x))
            layer_specs.append(
                vega.create_layer("marks", MARKER_LABEL, x=x, text={"field": "label"})
            )
            data["marks"] = [
                {
                    "label": label,
                    "x": float(position),
                    "isRight": bool(position > (low + high) / 2),
                    "index": i,
                }
                for i, (label, position) in enumerate(markers.items())
                if low <= position <= high
            ]
        spec = vega.create_spec(height, *layer_specs)
        legend = {name: style for name, style in styles.items() if name}
        return Panel(title, summary, self.tabulate, spec, {**data, "start": []}, limits, legend)


def curves(
    source: Any,
    title: str = "",
    x_title: str | None = None,
    y_title: str | None = None,
    *,
    x: Any = None,
    top: float = 0,
    marks: Markers = None,
) -> Panel:
    """Return a panel of distributions over numbers, drawn as steps.

    `source` is a table or a dict of tables; or lists of numbers, with their positions as `x`.
    `title`, `x_title` and `y_title` name the panel and its axes. The y axis runs from 0 to `top`,
    or further if a value exceeds that. `marks` is {label: x}, for labelled vertical lines.

    >>> curves({"skewed": {0: 0.2, 1: 0.5, 2: 0.3}})
    skewed: highest (0.5) at 1
    """
    chart = SeriesChart(source, x, x_title, y_title)
    edges, styles = chart.get_step_edges(), assign_styles(chart.series)
    records = [
        _pack_series(name, styles[name], *_compute_steps(edges, values, values.max() / 400))
        for name, values in chart.series.items()
    ]
    layers: list[tuple[str, Spec, Spec]] = [
        ("start", {"type": "line", "opacity": 0.3, **STEP_INTERPOLATION}, LINE_ENCODING),
        (
            "now",
            {"type": "area", "opacity": 0.14, **STEP_INTERPOLATION},
            {"fill": vega.COLOUR_FIELD},
        ),
        ("now", {"type": "line", **STEP_INTERPOLATION}, LINE_ENCODING),
    ]
    summary, limits = chart.describe_modes(), fit_limits(chart.values, (0, top))
    return chart.create_panel(
        title, summary, layers, {"now": records}, edges, marks, limits, styles
    )


def lines(
    x: Any,
    source: Any = None,
    title: str = "",
    x_title: str | None = None,
    y_title: str | None = None,
    *,
    y_range: tuple[float, float] | None = None,
    marks: Markers = None,
    points: Mapping[str, Any] | None = None,
) -> Panel:
    """Return a panel of joined lines, which show how values change with a parameter.

    `source` is a list with a number for each of `x`, or a dict of such lists. A table can replace
    both. `title`, `x_title` and `y_title` name the panel and its axes. `y_range` is (low, high),
    and is extended if a value lies outside it; the default is (0, 1) for probabilities, and else
    fits the values. `marks` is {label: x}, for labelled vertical lines. `points` adds observations,
    as {series name: (xs, ys)} or {series name: table}.
    """
    if source is None or isinstance(source, str):
        x, source, title = None, x, source or title
    if y_range is not None and not y_range[0] < y_range[1]:
        raise ValueError(f"y_range must be (low, high) with low below high, not {y_range}.")
    y_title = get_value_name(source) if y_title is None else y_title
    if x is None and isinstance(source, Table):
        # As a plain table, its x axis is its longest variable rather than its outcome.
        source = Table(source.values, **source.variables)
    chart = SeriesChart(source, x, x_title or (None if x is None else "x"), y_title)
    observed = {name: read_points(pairs) for name, pairs in (points or {}).items()}
    styles = assign_styles({**chart.series, **observed})
    for name in observed.keys() - chart.series.keys():
        styles[name] = styles[name]._replace(dash=POINTS_ONLY_DASH)
    layers: list[tuple[str, Spec, Spec]] = [
        ("start", {"type": "line", "opacity": 0.25}, LINE_ENCODING),
        ("now", {"type": "line"}, LINE_ENCODING),
        ("dots", {"type": "circle", "size": 60, "opacity": 0.85}, {"color": vega.COLOUR_FIELD}),
    ]
    data = {
        "now": [
            _pack_series(name, styles[name], chart.xs, ys) for name, ys in chart.series.items()
        ],
        "dots": [_pack_series(name, styles[name], *pair) for name, pair in observed.items()],
    }
    indices = sorted({0, len(chart.xs) // 2, len(chart.xs) - 1})
    summary = "\n".join(
        prefix_name(
            name,
            ", ".join(f"{format_number(ys[i])} at {format_number(chart.xs[i])}" for i in indices),
        )
        for name, ys in chart.series.items()
    )
    all_xs, all_ys = map(
        np.concatenate, zip((chart.xs, chart.values), *observed.values(), strict=True)
    )
    limits = fit_limits(all_ys, y_range)
    panel = chart.create_panel(title, summary, layers, data, all_xs, marks, limits, styles)
    return replace(panel, numbers=lambda: _append_points(chart.tabulate(), observed))


def ridges(
    source: Any,
    title: str = "",
    x_title: str | None = None,
    *,
    x: Any = None,
    top: float | None = None,
    marks: Markers = None,
) -> Panel:
    """Return a panel with a small step chart for each row of a table, or each series of a dict.

    `source`, `title`, `x_title`, `x` and `marks` are as in `curves`. Each ridge is scaled to its
    own maximum. With `top`, all share a scale on which `top`, or any larger value, fills a row.
    """
    chart = SeriesChart(source, x, x_title, "value")
    edges, count, records, names = chart.get_step_edges(), len(chart.series), [], []
    top = top and max(top, chart.values.max())
    for index, (name, values) in enumerate(chart.series.items()):
        floor, heights = count - 1 - index, 0.9 * values / (top or values.max() or 1)
        xs, ys = _compute_steps(edges, heights, resolution=1 / (2 * RIDGE_HEIGHT))
        record = _pack_series(name, SeriesStyle(colour_of(name)), xs, (floor + ys).round(3))
        records.append({**record, "floor": floor})
        names.append({"series": name, "x": edges[0], "y": floor})
    area, to_floor = {"type": "area", **STEP_INTERPOLATION}, {"y2": {"field": "floor"}}
    colours = dict.fromkeys(["fill", "stroke"], vega.COLOUR_FIELD)
    label = {"type": "text", "align": "right", "baseline": "bottom", "dx": -6}
    layers: list[tuple[str, Spec, Spec]] = [
        ("start", {**area, **vega.BASELINE_MARK}, to_floor),
        ("now", {**area, "fillOpacity": 0.75, "strokeWidth": 1}, {**colours, **to_floor}),
        ("names", label, {"text": {"field": "series"}}),
    ]
    height, summary = max(RIDGE_HEIGHT, 150 // count) * count, chart.describe_modes()
    panel = chart.create_panel(
        title, summary, layers, {"now": records}, edges, marks, (0, count), {}, height
    )
    # `names` goes in `spec`, not `data`, so that add_baseline skips a panel whose series differ.
    return replace(panel, spec={**panel.spec, "datasets": {"names": names}})


def _append_points(table: NumberTable, points: Mapping[str, tuple[Array, Array]]) -> NumberTable:
    """Add a column for each series of `points`, and a row for each point."""
    header, rows = table
    point_rows = [
        [x, *[""] * (len(header) - 1), *(y if column == name else "" for column in points)]
        for name, (xs, ys) in points.items()
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
    ]
    line_rows = [[*row, *[""] * len(points)] for row in rows]
    return [*header, *(f"{name} (dots)" for name in points)], [*line_rows, *point_rows]


def _compute_steps(edges: Array, values: Array, resolution: float) -> tuple[Array, Array]:
    """Return the corners of the steps higher than `resolution`. Redraw time is linear in them."""
    levels = np.round(values / (resolution or 1))
    kept = np.flatnonzero(np.diff(levels, prepend=-1))
    return np.append(edges[kept], edges[-1]), np.append(values[kept], values[kept[-1]])


def _pack_series(name: str, style: SeriesStyle, xs: Array, ys: Array) -> dict[str, Any]:
    """Return one record for all the points, which serialises faster than a record for each."""
    return {
        "series": name,
        **style._asdict(),
        "x": xs.tolist(),
        "y": round_to_resolution(ys).tolist(),
    }
