"""Simulates a lost connection after chosen statements of a run."""

import re

import pytest
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError


class Interrupter:
    """Interrupts after every `stride`-th distinct statement that matches `pattern`, once each."""

    def __init__(self, pattern, stride=1):
        self.pattern, self.stride, self.seen_statements = re.compile(pattern), stride, set()

    def interrupt_run(self, project, *arguments):
        """Whether the run was interrupted. The statement takes effect, and none after it does."""
        add_query, is_lost = SQLConnectionManager.add_query, False

        def add_query_or_fail(manager, sql, *args, **kwargs):
            nonlocal is_lost
            if not is_lost:
                result = add_query(manager, sql, *args, **kwargs)
                statement = re.sub("__[0-9a-f]{8}", "", ";".join(self.pattern.findall(sql)))
                if statement and statement not in self.seen_statements:
                    self.seen_statements.add(statement)
                    is_lost = len(self.seen_statements) % self.stride == 0
            if is_lost:
                raise DbtRuntimeError("connection lost")
            return result

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(SQLConnectionManager, "add_query", add_query_or_fail)
            succeeded = project.invoke("run", *arguments)
        assert succeeded or is_lost, project.log
        return is_lost
