"""Processes on loopback that a test starts and ends."""

import socket
import subprocess
import time
from contextlib import contextmanager


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port=None, **options):
    """Waits until the process listens on `port`, if one is given."""
    process = subprocess.Popen([str(part) for part in command], **options)
    try:
        deadline = time.monotonic() + 120
        while port:
            assert process.poll() is None, f"{command} ended"
            assert time.monotonic() < deadline, f"{command} never listened"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()
