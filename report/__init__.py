"""One self-contained HTML page about a Kindred database. Run it as `make report`."""
