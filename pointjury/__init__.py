"""Subjective studies of point cloud compression: render, rank, score, correlate."""
