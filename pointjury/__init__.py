"""Subjective studies of point cloud compression: render, rank, score, correlate."""

__version__ = "0.1.0"
