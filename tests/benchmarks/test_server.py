import os
import subprocess
import sys

from benchmarks.server import listener

LISTEN = (
    "import socket; s = socket.create_server(('127.0.0.1', 0)); "
    "print(s.getsockname()[1], flush=True); input()"
)


def test_the_web_process_is_the_descendant_that_listens_on_the_port():
    command = [sys.executable, "-c", LISTEN]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        port = int(child.stdout.readline())
        found = listener(os.getpid(), port)
        child.communicate(b"\n")
    assert found == child.pid
    assert listener(os.getpid(), port) is None
