"""Kindred beside its peers. `python -m benchmarks.run --help` lists the jobs."""
