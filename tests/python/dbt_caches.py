"""Caches for pure functions inside dbt and Jinja. Without them, parsing takes most of a test's time."""

import copy
import gc
from functools import cache

import jinja2
import parsedatetime
from dbt import compilation
from dbt.clients import jinja_static
from dbt.context import base, providers
from dbt_common import dataclass_schema
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.tests import enable_test_caching


def cache_template_code():
    compile_template, code_by_source = jinja2.Environment.compile, {}

    def compile_once(environment, source, *args, **kwargs):
        if not isinstance(source, str) or args or kwargs:
            return compile_template(environment, source, *args, **kwargs)
        key = type(environment), source
        if key not in code_by_source:
            code_by_source[key] = compile_template(environment, source)
        return code_by_source[key]

    jinja2.Environment.compile = compile_once


def cache_schema_validation():
    validate, valid_data = dataclass_schema.dbtClassMixin.validate.__func__, set()

    def validate_once(cls, data):
        if (key := (cls, repr(data))) not in valid_data:
            validate(cls, data)
            valid_data.add(key)

    dataclass_schema.dbtClassMixin.validate = classmethod(validate_once)


def cache_cte_injection():
    inject, results = compilation.inject_ctes_into_sql, {}

    def inject_once(sql, ctes):
        if (key := (sql, *(cte.sql for cte in ctes))) not in results:
            results[key] = inject(sql, ctes)
        return results[key]

    compilation.inject_ctes_into_sql = inject_once


def install_caches():
    gc.set_threshold(200_000)
    enable_test_caching()
    cache_template_code()
    cache_schema_validation()
    cache_cte_injection()
    jinja_static.get_environment = cache(jinja_static.get_environment)
    base.get_context_modules = cache(base.get_context_modules)
    parsedatetime.Constants = cache(parsedatetime.Constants)
    parse_config = cache(providers.statically_parse_unrendered_config)
    providers.statically_parse_unrendered_config = lambda code: copy.copy(parse_config(code))
    # For a message that no test reads, dbt inspects the whole stack once per flag.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
