"""A Spark Thrift server with a Hive metastore, started on loopback from the pyspark package."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from harness import Project

HOST = "127.0.0.1"


def find_free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def thrift_server(directory, master="local[2]", options=(), python_path=None):
    """Yields the server's port. KINDRED_TEST_SPARK_HOME picks another Spark than the installed one."""
    import pyspark

    home = Path(os.environ.get("KINDRED_TEST_SPARK_HOME") or Path(pyspark.__file__).parent)
    # Separate executors write under SPARK_HOME, so the server gets one of its own.
    own_home = directory / "spark"
    own_home.mkdir(parents=True)
    for name in ["bin", "jars"]:
        (own_home / name).symlink_to(home / name)
    (own_home / "RELEASE").touch()
    environment = os.environ | {"SPARK_HOME": str(own_home), "SPARK_LOCAL_IP": HOST, "PYSPARK_PYTHON": sys.executable}
    environment |= {"SPARK_SCALA_VERSION": next(home.glob("jars/spark-core_*")).name[11:15]}
    environment |= {} if python_path is None else {"PYTHONPATH": python_path}

    port = find_free_port()
    command = [own_home / "bin" / "spark-submit", "--master", master, "--driver-memory", "2g", *options]
    for setting in ["sql.shuffle.partitions=2", "ui.enabled=false", "log.level=WARN", f"driver.host={HOST}"]:
        command += ["--conf", f"spark.{setting}"]
    command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"]
    for setting in [f"server2.thrift.bind.host={HOST}", f"server2.thrift.port={port}", "server2.webui.port=0"]:
        command += ["--hiveconf", f"hive.{setting}"]
    log = directory / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, cwd=directory, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + 240
        while not is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.5)
        yield port
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class ClusterProject(Project):
    def __init__(self, directory, port, engine="udf"):
        super().__init__(directory, "cluster", engine)
        self.port = port

    def build_arguments(self):
        os.environ.update(KINDRED_SPARK_HOST=HOST, KINDRED_SPARK_PORT=str(self.port), KINDRED_SCHEMA=self.schema)
        return super().build_arguments()

    def query(self, sql):
        from pyhive import hive

        with closing(hive.connect(HOST, self.port, username="reader")) as connection:
            cursor = connection.cursor()
            cursor.execute(sql.replace("{schema}", self.schema))
            return cursor.fetchall() if sql.startswith(("select", "show", "set")) else []
