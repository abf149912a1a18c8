"""Runs only the models that read events, and shows what they took in."""

INTAKE = ["--select", "+history", "rejected_events"]


def interactions(project, columns="user_id, item_id, rating, cast(event_time as string)"):
    state = "{schema}_state"
    rows = project.query(
        f"select {columns} from {state}.history "
        f"join {state}.user_ids using (user_key) join {state}.item_ids using (item_key)"
    )
    return sorted(rows)


def read(project, *columns):
    return interactions(project.run(*INTAKE), *columns)
