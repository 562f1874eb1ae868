"""--network-stats, in a network namespace of the test's own."""

import sys

from harness import MIB, measure, need, need_to_work

TRANSFER = """
import socket, threading
listener = socket.create_server(("127.0.0.1", 0))
sender = socket.create_connection(listener.getsockname())
threading.Thread(target=lambda: (sender.sendall(bytes(8 << 20)), sender.close())).start()
listener.accept()[0].makefile("rb").read()
"""


def test_traffic_of_the_namespace():
    namespace = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c", '"$0" link set lo up && exec "$@"', need("ip")]
    need_to_work(*namespace, "true")
    result = measure("--network-stats", sys.executable, "-c", TRANSFER, under=namespace)
    assert 8 * MIB <= result.metrics["network_loopback_bytes"] <= 12 * MIB
    assert result.metrics["network_sent_bytes"] == result.metrics["network_received_bytes"] == 0
    assert "whole network namespace" in result.notes["network_sent_bytes"] and "whole network namespace" in result.err


def test_off_by_default():
    result = measure("true")
    assert result.metrics["network_sent_bytes"] is None and "network" not in result.err
