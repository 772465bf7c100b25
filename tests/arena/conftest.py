import pytest

from pointjury.report import document
from pointjury.report.style import Drawn, styled_figure


@pytest.fixture
def unsaved_figures(monkeypatch, undrawn_figures):
    """A report's figures are made, but their files stay empty. Saving them is most of a report's time."""

    def make(draw, *, simulated):
        styled_figure(draw, simulated=simulated)
        return Drawn(b"", (1, 1), False)

    monkeypatch.setattr(document, "draw_figure", make)
