"""The section that leads the report: whether top_picks beats each task's baseline."""

from itertools import groupby

from report.sections import Section, Tables

TASKS = {"all": "All held-out items", "new": "Items new to the user", "repeat": "Items that the user had seen"}


def describe_gain(gain_low: float, gain_high: float) -> str:
    return "beats" if gain_low > 0 else "loses to" if gain_high < 0 else "is not clearly different from"


def build_verdict(tables: Tables) -> Section:
    """The latest evaluation. Without repeats in the holdout, `all` would only restate `new`."""
    rows = tables.fetch_rows("""
        select task, method, ndcg, ndcg_low, ndcg_high, recall, k, users,
            baseline, ndcg_gain, ndcg_gain_low, ndcg_gain_high
        from {evaluation_results}
        qualify evaluated_at = max(evaluated_at) over ()
        order by task, ndcg desc, method""")
    has_repeats = any(row[0] == "repeat" for row in rows)
    tasks = []
    for task, group in groupby(rows, key=lambda row: row[0]):
        methods = list(group)
        if has_repeats or task == "new":
            section = {"title": TASKS[task], "rows": [row[1:6] for row in methods], "users": methods[0][7]}
            for _, method, ndcg, *_, baseline, gain, gain_low, gain_high in methods:
                if method == "top_picks":
                    section |= {"outcome": describe_gain(gain_low, gain_high), "baseline": baseline, "ndcg": ndcg}
                    section |= {"gain": gain, "gain_low": gain_low, "gain_high": gain_high}
            tasks.append(section)
    return {"tasks": tasks, "k": rows[0][6]} if tasks else None
