"""The report's charts, each as an SVG data URL."""

import base64
import io
import warnings
from collections.abc import Sequence
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

Rows = Sequence[tuple[Any, ...]]

BLUE, RED = "#2f6db5", "#c8452f"
MAX_LABEL_LENGTH = 28
# Text stays text: the browser draws it in any script, and a dollar sign starts no formula.
mpl.rcParams.update({"svg.fonttype": "none", "text.parse_math": False, "font.size": 10})
mpl.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})


def create_axes(height: float = 2.9) -> Axes:
    return Figure(figsize=(5.4, height), layout="constrained").subplots()


def encode_svg(axes: Axes) -> str:
    svg = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # glyphs that only the browser has
        cast(Figure, axes.figure).savefig(svg, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def truncate_label(label: object) -> str:
    text = "".join(character if character.isprintable() else " " for character in str(label))
    return text if len(text) <= MAX_LABEL_LENGTH else text[: MAX_LABEL_LENGTH - 1] + "…"


def plot_bars(rows: Rows, measure: str, number_format: str) -> str:
    """`rows` are (label, value), from the top down."""
    axes = create_axes()
    labels, values = zip(*rows, strict=True)
    bars = axes.barh(range(len(rows)), values, color=BLUE)
    axes.bar_label(bars, fmt=number_format, padding=3)
    axes.set_yticks(range(len(rows)), map(truncate_label, labels))
    axes.set(xlabel=measure, xmargin=0.15)
    axes.invert_yaxis()
    return encode_svg(axes)


def plot_skew(counts: dict[str, Sequence[int]]) -> str:
    """For each source, the count of each item, with the most liked item first."""
    axes = create_axes()
    for source, per_item in counts.items():
        shares = np.cumsum([0, *per_item]) / max(sum(per_item), 1)
        axes.plot(np.linspace(0, 1, len(shares)), shares, "k:" if source == "likes" else "-", label=source)
    axes.set(xlabel="Items, most liked first", ylabel="Share of all rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
    return encode_svg(axes)


def plot_run_times(runs: Rows) -> str:
    """`runs` are (seconds, status), oldest first."""
    axes = create_axes()
    colors = [BLUE if status == "success" else RED for _, status in runs]
    axes.bar(range(1, len(runs) + 1), [seconds for seconds, _ in runs], color=colors)
    axes.set(xlabel="Runs, oldest first; failures in red", ylabel="Seconds", xlim=(0.3, max(len(runs), 10) + 0.7))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return encode_svg(axes)


def plot_confusion(cells: Rows) -> str:
    """`cells` are (label, predicted label, documents)."""
    label_indexes = {
        label: index for index, label in enumerate(sorted({label for cell in cells for label in cell[:2]}))
    }
    counts = np.zeros((len(label_indexes), len(label_indexes)), int)
    for label, predicted, documents in cells:
        counts[label_indexes[label], label_indexes[predicted]] += documents
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes, size = create_axes(4.8), min(10, 130 / len(label_indexes))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        color = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=color, size=size)
    axes.set_xticks(range(len(label_indexes)), map(truncate_label, label_indexes), rotation=45, ha="right", size=size)
    axes.set_yticks(range(len(label_indexes)), map(truncate_label, label_indexes), size=size)
    axes.set(xlabel="Predicted", ylabel="Actual label")
    return encode_svg(axes)


def plot_reliability(bins: Rows) -> str:
    """`bins` are (mean probability, accuracy, documents). A marker's area grows with its document count."""
    axes = create_axes()
    probabilities, accuracies, documents = np.array(bins, float).T
    axes.plot([0, 1], [0, 1], "k:")
    axes.plot(probabilities, accuracies, color=BLUE)
    axes.scatter(probabilities, accuracies, 10 + 150 * documents / documents.max(), color=BLUE, clip_on=False)
    axes.set(xlabel="Predicted probability", ylabel="Accuracy", xlim=(0, 1), ylim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return encode_svg(axes)


def plot_routing(rows: Rows) -> str:
    """`rows` are (threshold, share routed, accuracy of those routed), by ascending threshold."""
    axes = create_axes()
    thresholds, shares, accuracies = np.array(rows, float).T
    axes.plot(shares, accuracies, color=BLUE)
    marked = {int(np.searchsorted(thresholds, threshold)): threshold for threshold in (0.5, 0.7, 0.9, 0.99)}
    for index, threshold in marked.items():
        if index < len(rows):
            point = (shares[index], accuracies[index])
            axes.plot(*point, "o", color=BLUE, clip_on=False)
            axes.annotate(f"≥ {threshold}", point, xytext=(-6, -12), textcoords="offset points", ha="right")
    axes.set(xlabel="Share of documents routed, by minimum probability", ylabel="Accuracy of those", xlim=(0, 1))
    axes.set_ylim(min(accuracies.min(), 0.95) - 0.02, 1.005)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return encode_svg(axes)
