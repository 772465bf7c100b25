"""Objective metrics of a decoded cloud against its reference."""
