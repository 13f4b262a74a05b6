"""Kendall tau against missing labels, as SVG: the paper's Figures 2 and 3."""

import math
from collections.abc import Iterator, Sequence

import published
from experiment import Experiment
from published import Cell, DataSet

COLUMNS = 4
PANEL_WIDTH, PANEL_HEIGHT = 220, 200
PLOT_WIDTH, PLOT_HEIGHT = 168, 136
HEADER_HEIGHT = 64
# Okabe and Ito's blue and vermilion, which stay apart for color-blind readers.
COLORS = {"lwd": "#0072b2", "pl": "#d55e00"}
DASHES = {"lwd": "none", "pl": "6 3"}


def figure(experiment: Experiment, data_sets: Sequence[DataSet], mode: str) -> str:
    """One panel for each set: lines are measured, and markers published."""
    width = COLUMNS * PANEL_WIDTH + 8
    height = HEADER_HEIGHT + math.ceil(len(data_sets) / COLUMNS) * PANEL_HEIGHT
    title = f"Kendall tau against the share of missing labels: {published.DROP_MODES[mode]}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif"',
        f' font-size="12" fill="#1c2127"><title>{title}</title>',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="12" y="24" font-size="15" font-weight="bold">{title}</text>',
    ]
    for place, method in enumerate(published.METHODS):
        x = 12 + 240 * place
        parts.append(_line(method, [(x, 44), (x + 26, 44)]) + _marker(method, x + 134, 44))
        parts.append(_text(x + 32, 48, f"{method}, measured", "start"))
        parts.append(_text(x + 144, 48, f"{method}, published", "start"))
    for place, data_set in enumerate(data_sets):
        row, column = divmod(place, COLUMNS)
        x, y = 44 + column * PANEL_WIDTH, HEADER_HEIGHT + 28 + row * PANEL_HEIGHT
        parts += [
            f'<g transform="translate({x} {y})">',
            *_panel(experiment, data_set, mode),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _panel(experiment: Experiment, data_set: DataSet, mode: str) -> Iterator[str]:
    cells = [Cell(data_set, mode, percent) for percent in published.PERCENTS]
    keys = [(method, cell) for method in published.METHODS for cell in cells]
    known = {key: published.TAUS[key] for key in keys if key in published.TAUS}
    ticks = _ticks([*known.values(), *(experiment.tau(*key) for key in keys)])

    def x(percent: int) -> float:
        return PLOT_WIDTH * percent / published.PERCENTS[-1]

    def y(tau: float) -> float:
        return PLOT_HEIGHT * (ticks[-1] - tau) / (ticks[-1] - ticks[0])

    yield f'<text y="-12" font-weight="bold">{data_set.name}, k = {data_set.neighbors}</text>'
    for tick in ticks:
        yield f'<path d="M0 {y(tick):.1f}h{PLOT_WIDTH}" stroke="#dde1e6"/>'
        yield _text(-8, y(tick) + 4, f"{tick:.2f}", "end")
    for percent in published.PERCENTS[::2]:
        yield _text(x(percent), PLOT_HEIGHT + 18, f"{percent}%", "middle")
    for method in published.METHODS:
        yield _line(method, [(x(cell.percent), y(experiment.tau(method, cell))) for cell in cells])
    for (method, cell), tau in known.items():
        yield _marker(method, x(cell.percent), y(tau))


def _ticks(values: list[float]) -> list[float]:
    """Round numbers from below the values to above them."""
    low, high = min(values), max(values)
    step = next(step for step in (0.02, 0.05, 0.1, 0.2, 0.5) if high - low <= 4 * step)
    return [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="#555d66">{words}</text>'


def _line(method: str, points: list[tuple[float, float]]) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    stroke = f'stroke="{COLORS[method]}" stroke-width="2" stroke-dasharray="{DASHES[method]}"'
    return f'<polyline points="{path}" fill="none" {stroke}/>'


def _marker(method: str, x: float, y: float) -> str:
    box = f'x="{x - 3.5:.1f}" y="{y - 3.5:.1f}" width="7" height="7"'
    corners = 3.5 if method == "lwd" else 0
    return f'<rect {box} rx="{corners}" fill="#fff" stroke="{COLORS[method]}" stroke-width="1.5"/>'
