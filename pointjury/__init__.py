"""Subjective studies of point cloud compression: render, rank, score, correlate.

The public names are those of `__init__.pyi`. Each is imported on first use, so that commands start quickly.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
