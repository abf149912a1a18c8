"""Jinja's bytecode cache for dbt's macros, which dbt would otherwise compile again in every process."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import jinja2
from dbt_common.clients import jinja as dbt_jinja

from kindred_udfs.cache_directory import find_cache_directory


class PersistentTemplateCache(dbt_jinja.TemplateCache):
    """Entries are keyed by a macro's source, which holds no values of vars or environment variables."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.environment = dbt_jinja.get_environment()
        self.bytecode_cache = jinja2.FileSystemBytecodeCache(str(directory), "macro-%s")
        self.compiler_version = f"jinja2 {version('jinja2')}, dbt-common {version('dbt-common')}"

    def get_node_template(self, node: dbt_jinja.MacroProtocol) -> jinja2.Template:
        source, environment = node.macro_sql, self.environment
        if source not in self.file_cache:
            bucket = self.bytecode_cache.get_bucket(environment, source, self.compiler_version, source)
            if bucket.code is None:
                with dbt_jinja.catch_jinja(node):
                    bucket.code = environment.compile(source)
                with suppress(OSError):
                    self.bytecode_cache.set_bucket(bucket)
            self.file_cache[source] = environment.template_class.from_code(
                environment, bucket.code, environment.make_globals({})
            )
        template: jinja2.Template = self.file_cache[source]
        return template


def enable_macro_cache() -> None:
    if directory := find_cache_directory():
        dbt_jinja.template_cache = PersistentTemplateCache(directory)
