from itertools import pairwise

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from pointjury.report.style import log_x_axis, panels, styled_figure


def test_the_numbers_on_a_logarithmic_axis_never_touch():
    rng = np.random.default_rng(0)
    ranges = [(0.2, 1), (5e4, 2e6), (0.61, 0.62), *np.sort(10 ** rng.uniform(-7, 7, (9, 2)))]

    def draw():
        figure, panel_list = panels(len(ranges), 1, columns=4)
        for axes, ends in zip(panel_list, ranges, strict=True):
            axes.plot(ends, [0, 1])
            log_x_axis(axes, ends)
        FigureCanvasAgg(figure).draw()
        for axes in panel_list:
            boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
            assert boxes
            assert all(left.x1 + 3 < right.x0 for left, right in pairwise(boxes))
        return figure

    styled_figure(draw)
