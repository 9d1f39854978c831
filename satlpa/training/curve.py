"""The learning curve of a run, as a plot."""

from collections.abc import Mapping, Sequence

from satlpa.runtime.files.figures import create_figure, save_figure
from satlpa.runtime.files.streams import Location


def plot_learning_curve(
    curve: Sequence[Mapping[str, float]], best_update: int, path: Location
) -> None:
    """Plot the loss and the validation score in `curve` by update, and mark `best_update`."""
    figure, updates = create_figure(8, 3.2), [row["update"] for row in curve]
    titles = {"loss": "training loss", "validation": "validation score"}
    for axes, (key, title) in zip(figure.subplots(1, 2, sharex=True), titles.items(), strict=True):
        axes.plot(updates, [row[key] for row in curve], marker=".")
        axes.axvline(best_update, color="grey", linestyle=":", label="checkpoint")
        axes.set(xlabel="update", ylabel=title)
        axes.locator_params("x", integer=True)
    axes.legend()
    save_figure(figure, path)
