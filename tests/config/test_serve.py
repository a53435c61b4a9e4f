import itertools
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psutil
import pytest

from config.server import records
from config.server.records import is_alive
from fernery import Client, FerneryError
from operations.pulse import ROLES
from tests.support.server import FERNERY, clean_environment, eventually, run_fernery
from tests.support.thorough import thorough

QUICK = {"FERNERY_EMBEDDER": "hash"}


def texts(client):
    return {item["text"] for item in client.call("memory_list", limit=1000).data["items"]}


def child(server, name):
    return records.find(server.data_dir / "run" / f"{name}.pid")


def refusal(*arguments, env=None):
    result = run_fernery(*arguments, env=env)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


def test_it_announces_a_healthy_address_and_a_link_that_sets_up_the_owner(server):
    assert httpx2.get(f"{server.url}/healthz", trust_env=False).json()["status"] == "ok"
    assert server.setup_link.startswith(f"{server.url}/setup/")


def test_commands_work_beside_it(server):
    key = server.key("beside@example.com", ["read"])
    assert key.startswith("fr_")
    assert key.split() == [key]
    with Client(server.url, key) as client, pytest.raises(FerneryError, match="write"):
        client.call("memory_add", text="Not allowed")
    link = server.login_link("beside@example.com")
    assert link.startswith(f"{server.url}/")
    assert httpx2.get(link, trust_env=False).status_code == 200
    count = "print(User.objects.filter(email='beside@example.com').count())"
    assert server.command("manage", "shell", "--verbosity=0", "-c", count) == "1"


def test_a_command_refuses_bad_input_in_one_line(server):
    create = ["key", "create", "--data-dir", server.data_dir, "--email", "ines@example.com"]
    assert "telepathy" in refusal(*create, "--capabilities", "read,telepathy")


def test_background_work_runs_at_low_priority(server):
    assert eventually(lambda: child(server, "worker").nice() > child(server, "web").nice())


def test_a_second_server_on_the_folder_is_refused(server):
    line = refusal("serve", "--port", 0, "--data-dir", server.data_dir)
    assert f"already runs on {server.data_dir}, at {server.url}" in line


def test_a_taken_port_is_refused(tmp_path, taken_port):
    line = refusal("serve", "--port", taken_port, "--data-dir", tmp_path)
    assert f"Port {taken_port} is in use" in line


def test_an_empty_host_does_not_open_every_interface(tmp_path):
    assert "--host" in refusal("serve", "--host", "", "--data-dir", tmp_path)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FERNERY_RATE_LIMIT", "plenty"),
        ("FERNERY_EMBEDDER", "crystal-ball"),
        ("FERNERY_DATABASE_URL", "postgresql://ann:hunter2@/memory?host={folder}"),
        ("FERNERY_REDIS_URL", "unix://:hunter2@{folder}/none.sock"),
    ],
)
def test_a_bad_setting_or_an_unreachable_service_is_named(tmp_path, external, name, value):
    env = external | {name: value.format(folder=tmp_path)}
    line = refusal("serve", "--port", 0, "--data-dir", tmp_path, env=env)
    assert name in line
    assert "hunter2" not in line


def test_kill_9_during_parallel_adds_loses_no_acknowledged_memory(new_server):
    server = new_server(QUICK).launch()
    key = server.key("ines@example.com")  # while the server is making its database
    server.wait()
    acknowledged, numbers = [], itertools.count()

    def add_until_killed():
        with Client(server.url, key) as client, suppress(FerneryError):
            for number in numbers:
                text = f"Crate {number} is on the quay"
                acknowledged.append((client.call("memory_add", text=text).data["id"], text))

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(add_until_killed) for _ in range(8)]
        try:
            eventually(lambda: len(acknowledged) >= 100)
            assert not any(writer.done() for writer in writers)
        finally:
            server.kill()

    server.start()
    assert "automatic recovery" in (server.data_dir / "logs/postgres.log").read_text()
    with Client(server.url, key) as client:
        for memory_id, text in acknowledged:
            assert client.call("memory_get", id=memory_id).data["text"] == text
        last_id, last_text = acknowledged[-1]
        assert client.call("memory_recall", query=last_text).data["hits"][0]["id"] == last_id


def test_it_outlives_its_children_and_they_do_not_outlive_it(new_server):
    server = new_server(QUICK).start()
    with server.client("ines@example.com") as client:
        client.call("memory_add", text="The shed key hangs by the boiler")

        def serves():
            with suppress(FerneryError):
                return texts(client) == {"The shed key hangs by the boiler"}

        victims = {name: child(server, name) for name in (*ROLES, "valkey")}
        for victim in victims.values():
            victim.kill()
        eventually(lambda: all(child(server, n) not in (None, old) for n, old in victims.items()))
        assert eventually(serves)

        # A frozen web process cannot notice that it was orphaned, and holds on to the port.
        everything = server.processes()
        child(server, "web").suspend()
        server.stop(signal.SIGKILL)
        server.start()
        assert eventually(lambda: not any(map(is_alive, everything)))
        assert eventually(serves)

    everything = server.processes()
    assert server.stop(signal.SIGINT) == 0
    assert not any(map(is_alive, everything))
    assert "Traceback" not in server.output


@thorough
def test_two_servers_and_a_worker_share_one_database(new_server, external):
    servers = [new_server(QUICK | external).launch() for _ in range(2)]
    first, second = (server.wait() for server in servers)
    key = first.key("ines@example.com")

    def add_twenty(server):
        facts = {f"Locker {number} is served by port {server.port}" for number in range(20)}
        with Client(server.url, key) as client:
            for fact in facts:
                client.call("memory_add", text=fact)
        return facts

    with ThreadPoolExecutor(2) as pool:
        facts = set().union(*pool.map(add_twenty, servers))
    with Client(second.url, key) as client:
        assert len(facts) == 40
        assert texts(client) == facts
    assert not (first.data_dir / "postgres").exists()

    forgetful = ["login-link", "--email", "ines@example.com", "--data-dir", first.data_dir]
    assert "uses FERNERY_DATABASE_URL" in refusal(*forgetful)

    with subprocess.Popen(
        [*FERNERY, "worker", "--only", "jobs", "--data-dir", first.data_dir],
        env=clean_environment(**first.env),
        stderr=subprocess.PIPE,
        text=True,
    ) as worker:
        try:
            assert "worker is running" in worker.stderr.readline()
            (celery,) = psutil.Process(worker.pid).children()
            pool_processes = eventually(celery.children)
        finally:
            os.kill(worker.pid, signal.SIGTERM)
        assert worker.wait() == 0
    assert eventually(lambda: not any(map(is_alive, [celery, *pool_processes])))
    assert [server.stop() for server in servers] == [0, 0]
