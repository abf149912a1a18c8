"""Calls the input macros inside one dbt command, so that a test can open many files in a second."""

from itertools import count
from unittest.mock import patch

from dbt.adapters.factory import get_adapter
from dbt.context.providers import generate_runtime_macro_context
from dbt.task.run_operation import RunOperationTask
from dbt_common.exceptions import DbtRuntimeError

VALUE_TYPES = {"rating": "number", "event_time": "timestamp", "loaded_at": "timestamp", "text": "text", "title": "text"}


class InputReader:
    def __init__(self, directory, context):
        self.directory, self.macros, self.directory_indexes = directory, context, count()

    def write_files(self, contents):
        """Write {name: text or bytes} to a new directory, and return it."""
        directory = self.directory / f"input_{next(self.directory_indexes)}"
        for name, content in contents.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return directory

    def open_input(self, path, name="events", stored_state=None, skip_unchanged_files=False, extra=None, **keys):
        """Each call stands for a new dbt command. `extra` is added to the validated config."""
        for cache in ["inputs", "file_listings", "file_sources"]:
            self.macros["get_run_cache"](cache).clear()
        rules = self.macros["get_input_rules"]()[name]
        config = self.macros["build_input_config"](f"kindred_{name}", {"from": str(path), **keys}, rules)
        return self.macros["open_input"](config | (extra or {}), stored_state, skip_unchanged_files)

    def select_rows(self, opened, columns=None):
        """The parsed columns of an opened input, sorted, with timestamps as text."""
        expressions = []
        for column in columns or opened["names"]:
            value_type = VALUE_TYPES.get(column, "id")
            expression = self.macros["parse_column"](opened, column, value_type)
            expressions.append(f"cast({expression} as string)" if value_type == "timestamp" else expression)
        select_list = ", ".join(f"{expression} as c{index}" for index, expression in enumerate(expressions))
        table = self.macros["run_query"](f"select {select_list} from {opened['rows']} as input_rows")
        return sort_rows(tuple(v if v is None or isinstance(v, str) else float(v) for v in row) for row in table)

    def read_file(self, content, file_name="events.csv", **keys):
        return self.select_rows(self.open_input(self.write_files({file_name: content}) / file_name, **keys))

    def get_error(self, function, *arguments, **keys):
        try:
            result = function(*arguments, **keys)
        except DbtRuntimeError as error:
            assert error.msg.startswith("Kindred: "), error.msg
            return error.msg
        raise AssertionError(f"expected an error, got {result}")


def sort_rows(rows):
    return sorted(rows, key=lambda row: [(value is None, value) for value in row])


def run_with_reader(project, function, has_plugin=True):
    """Call `function(reader)` in place of a run-operation's macro, and raise what it raises."""
    errors = []

    def run_operation(task, *arguments):
        adapter = get_adapter(task.config)
        macro = task.manifest.find_macro_by_name("open_input", "kindred", "kindred")
        with adapter.connection_named("input_reader"):
            context = generate_runtime_macro_context(macro, task.config, task.manifest, "kindred")
            context["prepare_connection"]()
            if not has_plugin:
                context["run_query"]("reset variable kindred_connection")
            try:
                function(InputReader(project.directory, context))
            except BaseException as error:  # dbt would report a failed assertion as a failed command
                errors.append(error)

    with patch.object(RunOperationTask, "_run_unsafe", run_operation):
        project.dbt("run-operation", "open_input")
    if errors:
        raise errors[0]
