"""Metrics of local structure, each written from its published definition."""
