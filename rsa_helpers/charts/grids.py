"""Tables drawn as shaded cells."""

import json
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from rsa_helpers.charts import vega
from rsa_helpers.charts.axes import compute_bin_edges, get_max_magnitude, is_continuous
from rsa_helpers.charts.bitmap import encode_bitmap
from rsa_helpers.charts.colours import SeriesStyle, colour_of
from rsa_helpers.charts.number_tables import format_number, format_probability, tabulate_series
from rsa_helpers.charts.panels import Panel
from rsa_helpers.charts.series import (
    convert_to_table,
    format_combination_names,
    require_finite,
    split_rows,
)
from rsa_helpers.core.arguments import require_number
from rsa_helpers.core.conversion import align_values
from rsa_helpers.core.distributions import Conditional, Probabilities
from rsa_helpers.core.labels import Labels
from rsa_helpers.core.logspace import Array
from rsa_helpers.core.printing import format_label
from rsa_helpers.core.tables import Table
from rsa_helpers.showing.chart_rendering import Spec
from rsa_helpers.theme import BLUE, RED

MAX_ROW_COUNT, MAX_COLUMN_COUNT = 40, 12  # of a grid whose cells show their numbers
MAX_TICK_COUNT = 24


def heatmap(table: Any, title: str = "", *, top: float | None = None) -> Panel:
    """Return a panel of any `table` as shaded cells, which show their numbers if those fit.

    `title` is the panel's, and `top` is the value that gets the strongest shade.
    """
    top = None if top is None else require_number("top", top, 0)
    table = convert_to_table(table)
    columns, others, grid = split_rows(table)
    rows = Labels(format_combination_names(others), ", ".join(labels.name for labels in others))
    rows = others[0] if len(others) == 1 else rows
    is_given = isinstance(table, Conditional) and table.given_names == (rows.name,)
    titles = columns.name, f"given {rows.name}" if is_given else rows.name
    # In a large grid, a numeric variable goes on the x axis, and text labels on the y axis.
    is_large = len(columns) > MAX_COLUMN_COUNT or len(rows) > MAX_ROW_COUNT
    if (
        is_large
        and not is_continuous(columns)
        and (is_continuous(rows) or len(rows) < len(columns))
    ):
        columns, rows, grid, titles = rows, columns, grid.T, titles[::-1]
    if len(columns) > MAX_COLUMN_COUNT or len(rows) > MAX_ROW_COUNT:
        return _draw_bitmap(
            columns, rows, grid.T, titles, title, top or _choose_shade_limit(table), {}
        )

    top = top or (1 if isinstance(table, Probabilities) else get_max_magnitude(grid))
    column_names, row_names = list(map(format_label, columns)), list(map(format_label, rows))
    # Shades are comparable only if every label of one variable has its own hue, or none has.
    coloured = (side for side in (row_names, column_names) if all(colour_of(n, "") for n in side))
    hues = {name: colour_of(name) for name in next(coloured, []) if grid.min() >= 0}
    records = [
        {
            "row": row,
            "column": column,
            "text": format_probability(value) if abs(value) < 10 else format_number(value),
            "shade": round(0.04 + 0.6 * min(abs(value) / top, 1), 3) if np.isfinite(value) else 0,
            "colour": RED if value < 0 else hues.get(row, hues.get(column, BLUE)),
        }
        for row, values in zip(row_names, grid.tolist(), strict=True)
        for column, value in zip(column_names, values, strict=True)
    ]
    # 45 characters fit across a narrow chart.
    angle = -40 if len(columns) * max(map(len, column_names)) > 45 else 0
    position = {
        "x": vega.encode_category(
            "column", column_names, titles[0], orient="top", labelAngle=angle
        ),
        "y": vega.encode_category("row", row_names, titles[1], titlePadding=10),
    }
    cell = {"type": "rect", "width": {"band": 0.96}, "height": {"band": 0.92}}
    text = {"type": "text", "fontSize": 13 if len(columns) < 8 else 10}
    shade = {"field": "shade", "type": "quantitative", "scale": None}
    spec = vega.create_spec(
        30 * len(rows),
        vega.create_layer("now", cell, color=vega.COLOUR_FIELD, opacity=shade, **position),
        vega.create_layer("now", text, text={"field": "text"}, **position),
    )
    series = dict(zip(columns, grid.T, strict=True))
    return Panel(
        title, repr(table), lambda: tabulate_series(rows.name, rows, series), spec, {"now": records}
    )


def surface(
    x: Any,
    y: Any = None,
    values: Any = None,
    title: str = "",
    x_title: str | None = None,
    y_title: str | None = None,
    *,
    marks: Mapping[str, tuple[float, float]] | None = None,
) -> Panel:
    """Return a panel of a function of two variables, such as a posterior, as shading.

    Pass a table, whose first variable goes on the x axis, or else `x`, `y` and `values`, with
    values[i, j] at (x[i], y[j]). `title`, `x_title` and `y_title` name the panel and its axes.
    `marks` is {label: (x, y)}, for labelled crosses.
    """
    if values is None:
        table, title = convert_to_table(x), y or title
        if len(table.variables) != 2:
            if x_title or y_title or marks:
                warnings.warn(
                    "x_title, y_title and marks are ignored: they need a table of 2 variables, "
                    f"not {len(table.variables)}. Reduce it with .at or .marginal.",
                    stacklevel=2,
                )
            return heatmap(table, title)
        (xs, ys), grid, top = table.variables.values(), table.values, _choose_shade_limit(table)
    else:
        xs, ys = Labels(x, "x"), Labels(y, "y")
        grid = require_finite("values", align_values(values, [xs, ys], "values"))
        top = get_max_magnitude(grid)
    titles = x_title or xs.name, y_title or ys.name
    return _draw_bitmap(xs, ys, grid, titles, title, top, marks or {})


def _draw_bitmap(
    xs: Labels,
    ys: Labels,
    grid: Array,
    titles: tuple[str, str],
    title: str,
    top: float,
    marks: Mapping[str, tuple[float, float]],
) -> Panel:
    """Draw grid[x, y] as one image, since redraw time is linear in the number of marks."""
    crosses = [{"label": name, "x": float(x), "y": float(y)} for name, (x, y) in marks.items()]
    x_order, x_edges, x = _encode_axis(
        "x", xs, titles[0], [position for position, _ in marks.values()]
    )
    y_order, y_edges, y = _encode_axis(
        "y", ys, titles[1], [position for _, position in marks.values()]
    )
    shades = np.where(np.isfinite(grid), grid / top, 0)[x_order][:, y_order]
    corners = {"x": x_edges[0], "x2": x_edges[-1], "y": y_edges[0], "y2": y_edges[-1]}
    image = {"type": "image", "aspect": False, "smooth": False}
    fields = {name: {"field": name} for name in ("x2", "y2", "url")}
    cross = {"type": "point", "shape": "cross", "filled": True, "color": RED, "size": 90}
    spec = vega.create_spec(
        220 if is_continuous(ys) else min(max(18 * len(ys), 40), 18 * MAX_TICK_COUNT),
        vega.create_layer("bitmap", image, x=x, y=y, **fields),
        vega.create_layer("marks", {**cross, "opacity": 1}, x=x, y=y),
        vega.create_layer("marks", {"type": "text", "dy": -13}, text={"field": "label"}, x=x, y=y),
    )
    i, j = np.unravel_index((grid / top).round(9).argmax(), grid.shape)
    mode = [format_number(v) if isinstance(v, float) else format_label(v) for v in (xs[i], ys[j])]
    legend = {
        f"full colour: {_describe_shade_limit(sign * top, (sign * shades).max() > 1)}": SeriesStyle(
            colour
        )
        for sign, colour in [(1, BLUE), (-1, RED)]
        if (sign * shades).max() > 0
    }
    return Panel(
        title,
        f"highest at {titles[0]} {mode[0]}, {titles[1]} {mode[1]}",
        lambda: tabulate_series(
            " \\ ".join(titles), xs, dict(zip(ys, grid.T, strict=True)), "value"
        ),
        spec,
        {"bitmap": [{**corners, "url": encode_bitmap(shades, x_edges, y_edges)}], "marks": crosses},
        legend=legend,
    )


def _describe_shade_limit(value: float, is_exceeded: bool) -> str:
    """Describe the strongest shade. The magnitude of a likelihood would be uninformative."""
    if not 1e-4 <= abs(value) < 1e9:
        return "highest" if value > 0 else "lowest"
    return format_number(value) + (" or beyond" if is_exceeded else "")


def _encode_axis(
    field: str, labels: Labels, title: str, marked: list[float]
) -> tuple[Any, Array, Spec]:
    """Return the order of `labels` on an axis, their bin edges, and the axis' encoding."""
    if is_continuous(labels):
        edges = compute_bin_edges(sorted(labels))
        ends = np.append(edges, marked)
        encoding = vega.encode_quantity(field, title, ends.min(), ends.max(), grid=False)
        return np.argsort(labels), edges, encoding
    order = np.arange(len(labels))[:: -1 if field == "y" else 1]
    stride = -(-len(labels) // MAX_TICK_COUNT)
    tick_labels = json.dumps([format_label(labels[i]) for i in order[::stride]])
    axis = {
        "values": list(range(0, len(labels), stride)),
        "labelExpr": f"{tick_labels}[datum.value / {stride}]",
        "labelAngle": 0 if field == "y" else -60,
        "labelOverlap": False,
        "tickCount": MAX_TICK_COUNT,
        "grid": False,
    }
    edges = np.linspace(-0.5, len(labels) - 0.5, len(labels) + 1)
    return order, edges, vega.encode_quantity(field, title, edges[0], edges[-1], **axis)


def _choose_shade_limit(table: Table) -> float:
    """Return the value of the strongest shade, capped so that a few peaked rows do not set it."""
    if not isinstance(table, Conditional):
        return get_max_magnitude(table.values)
    row_maxima = table.probabilities.max(axis=-1)
    return min(get_max_magnitude(row_maxima), 2 * float(np.median(row_maxima)) or 1.0)
