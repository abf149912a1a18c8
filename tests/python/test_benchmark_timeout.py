import subprocess
import sys

from harness import ROOT

# The grandchild inherits the write end of a FIFO, which reaches end of file only when that process has exited.
SCRIPT = """
import os, sys
from pathlib import Path
from benchmarks.measure import measure_command

fifo = Path(sys.argv[1], "fifo")
os.mkfifo(fifo)
reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
command = ["sh", "-c", '(echo started; sleep 40; echo survived) > "$0" & wait', fifo]
timing = measure_command(command, fifo.with_name("log"), timeout=2)
os.set_blocking(reader, True)
print(timing.finished, *os.fdopen(reader).read().split())
"""


def test_a_timeout_kills_the_descendants_of_a_benchmark(tmp_path):
    result = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.strip() == "False started", result.stderr
