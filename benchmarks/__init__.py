"""Timings against peers. Each bench_*.py has `run()`, which yields Results."""
