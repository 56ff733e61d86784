import asyncio
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import requests

from tests.support.api_client import ApiClient
from tests.support.processes import start_cold
from tests.support.server import ServerFixture
from tests.support.tenant import TenantFixture

MAX_CONCURRENCY = 64


def make_sum_examples(count):
    return [
        {"input": f"What is {n} + {n * 7 % 1000}?", "expected": str(n + n * 7 % 1000), "forbidden": "ERROR"}
        for n in range(count)
    ]


def measure_seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_median_seconds(function, repeat_count=5):
    return statistics.median(measure_seconds(function) for _ in range(repeat_count))


def print_measurement(name, value):
    print(f"{name:<68} {value}", flush=True)


@dataclass
class BenchmarkEnvironment:
    """A real `gatebook serve` on SQLite, a mock model, and a keep-alive client with an API key.

    `url` is the mock model's, so that the environment can be passed as the `endpoint` of `connect_target`.
    """

    install: ServerFixture
    tenant: TenantFixture
    url: str
    http: requests.Session
    server: subprocess.Popen

    @property
    def developer(self) -> ApiClient:
        return self.tenant.developer

    def send_request(self, method, path, **options):
        response = self.http.request(method, self.install.url + path, **options)
        assert response.ok, response.text
        return response

    def run_suite(self, suite, target, poll_seconds=0.02):
        body = {"suite_id": suite["id"], "target": target}
        run = self.send_request("POST", "/v1/evaluations/runs", json=body).json()
        while run["status"] in ("queued", "running"):
            time.sleep(poll_seconds)
            run = self.send_request("GET", f"/v1/evaluations/runs/{run['id']}").json()
        assert run["status"] in ("passed", "failed"), run["reason"]
        return run

    def run_bare_client(self, cases, model, **parameters):
        async def send_all_requests():
            pending_cases = iter(cases)
            async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=MAX_CONCURRENCY)) as client:

                async def send_pending_requests():
                    for case in pending_cases:
                        body = {"model": model, "messages": [{"role": "user", "content": case["input"]}]}
                        async with client.post(f"{self.url}/chat/completions", json=body | parameters) as response:
                            assert (await response.json())["choices"]

                await asyncio.gather(*(send_pending_requests() for _ in range(MAX_CONCURRENCY)))

        asyncio.run(send_all_requests())


@contextmanager
def start_environment():
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    command = [sys.executable, Path(__file__).with_name("mock_model.py"), str(listener.fileno())]
    with (
        subprocess.Popen(command, pass_fds=[listener.fileno()]) as model_process,
        tempfile.TemporaryDirectory() as directory,
        ServerFixture(Path(directory), launch=start_cold) as install,
    ):
        try:
            server = install.start_server()
            tenant, http = TenantFixture(install), requests.Session()
            http.trust_env = False
            http.headers.update(tenant.developer.create_key_client().headers)
            http.cookies["gatebook_session"] = tenant.developer.http.get_cookie("gatebook_session").value
            model_url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
            yield BenchmarkEnvironment(install, tenant, model_url, http, server)
        finally:
            model_process.terminate()
