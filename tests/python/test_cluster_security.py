"""TLS and Kerberos on the `cluster` target, against a mock server on loopback."""

import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, TCPServer

import pytest
from harness import ROOT

HOST, PASSWORD = "127.0.0.1", "example-password"


@contextmanager
def run_mock_server(certificate=None):
    """Yields the port, and a buffer with everything that clients send, decrypted."""
    received = bytearray()
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, certificate.with_suffix(".key"))

    class Handler(BaseRequestHandler):
        def handle(self):
            self.request.settimeout(2)
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) if certificate else self.request as stream,
            ):
                while PASSWORD.encode() not in received and (data := stream.recv(4096)):
                    received.extend(data)

    with TCPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_address[1], received
        finally:
            server.shutdown()


def create_certificate(directory, name):
    path = directory / "server.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    subprocess.run([*command, "-out", path, "-keyout", path.with_suffix(".key")], check=True, capture_output=True)
    return path


def connect_with_dbt(directory, port, **variables):
    """The output of a connection attempt. It always fails, because the mock does not implement Thrift."""
    environment = os.environ | {"KINDRED_SPARK_HOST": HOST, "KINDRED_SPARK_PORT": str(port)} | variables
    command = [Path(sys.executable).with_name("dbt"), "debug", "--connection", "--target", "cluster"]
    result = subprocess.run(
        [*command, "--log-path", directory], cwd=ROOT, env=environment, capture_output=True, text=True, timeout=120
    )
    assert result.returncode != 0
    return result.stdout + result.stderr


LDAP = {"KINDRED_SPARK_AUTH": "LDAP", "DBT_ENV_SECRET_KINDRED_SPARK_PASSWORD": PASSWORD}


@pytest.mark.parametrize(("value", "has_tls"), [("true", True), ("1", False)])
def test_the_ssl_setting_stops_before_credentials_are_sent(tmp_path, value, has_tls):
    with run_mock_server(create_certificate(tmp_path, "other.invalid") if has_tls else None) as (port, received):
        output = connect_with_dbt(tmp_path, port, KINDRED_SPARK_SSL=value, **LDAP)
    assert not received
    assert "KINDRED_SPARK_SSL was removed" in output


@pytest.mark.skipif(not shutil.which("socat"), reason="the TLS tunnel needs socat")
@pytest.mark.parametrize("name", [HOST, "other.invalid"])
def test_the_documented_tunnel_verifies_the_host_name(tmp_path, name):
    certificate = create_certificate(tmp_path, name)
    with socket.create_server((HOST, 0)) as listener:
        tunnel_port = listener.getsockname()[1]
    with run_mock_server(certificate) as (port, received):
        listen, connect = f"TCP-LISTEN:{tunnel_port},bind={HOST},reuseaddr,fork", f"OPENSSL:{HOST}:{port}"
        command = ["socat", "-d", "-d", listen, f"{connect},cafile={certificate}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tunnel:
            try:
                assert any("listening on" in line for line in tunnel.stderr)
                connect_with_dbt(tmp_path, tunnel_port, **LDAP)
            finally:
                tunnel.terminate()
    assert (PASSWORD.encode() in received) == (name == HOST)


@pytest.mark.skipif(not shutil.which("krb5-config"), reason="pykerberos needs the system's Kerberos headers")
def test_kerberos_authentication_asks_for_a_ticket(tmp_path):
    (tmp_path / "krb5.conf").write_text(
        "[libdefaults]\ndefault_realm = TEST.INVALID\ndns_lookup_kdc = false\ndns_canonicalize_hostname = false\n"
    )
    kerberos = {"KRB5_CONFIG": str(tmp_path / "krb5.conf"), "KRB5CCNAME": f"FILE:{tmp_path}/missing_ticket_cache"}
    with run_mock_server() as (port, _):
        output = connect_with_dbt(
            tmp_path, port, KINDRED_SPARK_AUTH="KERBEROS", KINDRED_SPARK_KERBEROS_SERVICE="hive", **kerberos
        )
    assert "missing_ticket_cache" in output
