"""Kindred's Python kernels, and the adapters through which DuckDB and Spark call them."""
