"""A client of the API and the pages, acting as one user or key through real requests."""

import io
import json
import secrets

from bs4 import BeautifulSoup

from tests.support.factories import CASES, TARGET
from tests.support.processes import wait_until

SUITES, ACTIONS = "/evaluations/api/suites", "/v1/governance/actions"


class ApiClient:
    def __init__(self, install, headers=None):
        self.install, self.http, self.headers = install, install.app.test_client(), headers or {}

    def send_request(self, method, path, headers=None, **options):
        return self.http.open(path, method=method, headers=self.headers | (headers or {}), **options)

    def request_json(self, method, path, body=None, status=None, **options):
        """Return the JSON body, or its `error` object. Assert `status`, or any 2xx status if it is None."""
        response = self.send_request(method, path, **({} if body is None else {"json": body}), **options)
        assert response.status_code == status if status else response.status_code < 300, response.text
        return response.json["error"] if response.status_code >= 400 else response.json if response.data else None

    def get_json(self, path, status=None, **query):
        return self.request_json("GET", path, status=status, query_string=query or None)

    def post_json(self, path, body=None, status=None, **options):
        return self.request_json("POST", path, body, status, **options)

    def list_items(self, path, **query):
        items, cursor = [], ""
        while cursor is not None:
            page = self.request_json("GET", path, query_string=query | {"cursor": cursor})
            items, cursor = items + page["items"], page["next_cursor"]
        return items

    def get_html(self, path, status=200, form=None, **options):
        response = self.send_request("GET" if form is None else "POST", path, data=form, **options)
        page = BeautifulSoup(response.text, "html.parser")
        assert response.status_code == status, " ".join(page.text.split())
        return page

    def create_key_client(self, scope="write", **fields):
        key = self.post_json("/v1/api-keys", {"name": "test", "scopes": [scope], **fields}, 201)
        client = ApiClient(self.install, {"Authorization": f"Bearer {key['key']}"})
        client.key = key
        return client

    def create_suite(self, cases=CASES, metrics=None, status=201, **fields):
        name = fields.get("name", f"suite-{secrets.token_hex(4)}")
        thresholds = metrics or {"exact_match": 0.8}
        body = {
            "name": name,
            "target": {"type": "agent", "ref": "helper", "version": "1"},
            "dataset": {"ref": f"inline://{secrets.token_hex(4)}"},
            "metrics": [{"name": metric, "threshold": threshold} for metric, threshold in thresholds.items()],
            "cases": cases,
        }
        return self.post_json("/v1/evaluations/suites", body | fields, status)

    def create_connection(self, url, kind="openai", **fields):
        body = {"name": secrets.token_hex(4), "kind": kind, "url": url, **fields}
        return self.post_json("/v1/connections", body, 201)

    def connect_target(self, endpoint, target=TARGET, kind="openai", config=None, **connection):
        name = self.create_connection(endpoint.url, kind, **connection)["name"]
        body = {"target": target, "kind": kind, "connection": name, "config": config or {"model": "m"}}
        return self.post_json("/v1/targets", body, 201)

    def record_outputs(self, outputs, target=TARGET):
        """Create a recorded target. `outputs` is a list of rows, or a mapping from input to output."""
        if isinstance(outputs, dict):
            outputs = [{"input": input_value, "output": output} for input_value, output in outputs.items()]
        target_version = self.post_json("/v1/targets", {"target": target, "kind": "recorded"}, 201)
        self.post_json(f"/v1/targets/{target_version['id']}/outputs", {"outputs": outputs}, 200)
        return target_version

    def start_run(self, suite, status=202, **fields):
        return self.post_json("/v1/evaluations/runs", {"suite_id": suite["id"], **fields}, status)

    def get_run(self, run):
        return self.get_json(f"/v1/evaluations/runs/{run['id']}")

    def wait_for_run(self, run):
        return wait_until(lambda: (latest := self.get_run(run))["status"] not in ("queued", "running") and latest)

    def run_suite(self, suite, **fields):
        return self.wait_for_run(self.start_run(suite, **fields))

    def list_results(self, run):
        return self.list_items(f"/v1/evaluations/runs/{run['id']}/results", limit=200)

    def create_dataset(self, examples=CASES, ref=None):
        """Freeze `examples` as the next version of dataset `ref`. Return the dataset, with the version in `frozen`."""
        ref = ref or f"data-{secrets.token_hex(4)}"
        existing_datasets = [item for item in self.list_items("/v1/datasets", q=ref) if item["ref"] == ref]
        dataset = existing_datasets[0] if existing_datasets else self.post_json("/v1/datasets", {"ref": ref}, 201)
        draft = self.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": examples}, 201)
        return dataset | {"frozen": self.post_json(f"/v1/datasets/{dataset['id']}/versions/{draft['number']}/freeze")}

    def upload_dataset(self, data, filename, status=201, mimetype="text/csv", **columns):
        """Upload `data` as the draft of a new dataset. Return the version's path, or the error object."""
        path = f"/v1/datasets/{self.post_json('/v1/datasets', {'ref': secrets.token_hex(4)})['id']}/versions"
        form = {"file": (io.BytesIO(data), filename, mimetype), "columns": json.dumps(columns)}
        response = self.post_json(path, status=status, data=form)
        return f"{path}/1" if status == 201 else response

    def create_scorer(self, kind, status=201, **config):
        return self.post_json("/v1/scorers", {"ref": secrets.token_hex(4), "kind": kind, "config": config}, status)

    def create_draft(self, checks, suite=None, **settings):
        """Save the next draft of `suite`, or the first draft of a new suite if it is None."""
        if suite:
            number = self.post_json(f"{SUITES}/{suite['id']}/draft", status=201)["number"]
        else:
            suite, number = self.post_json(SUITES, {"name": secrets.token_hex(4), "target": TARGET}, 201), 1
        path = f"{SUITES}/{suite['id']}/versions/{number}"
        return self.request_json("PUT", path, {"checks": checks, **settings}, 200) | {"id": suite["id"], "path": path}

    def create_frozen_version(self, checks, suite=None, **settings):
        """Return the frozen version, with the suite's ID in `id` and the version's API path in `path`."""
        draft = self.create_draft(checks, suite, **settings)
        return draft | self.post_json(f"{draft['path']}/freeze", status=200)

    def request_activation(self, version, status=202):
        return self.post_json(f"{version['path']}/activate", status=status)

    def approve_action(self, action, status=200, **body):
        return self.post_json(f"{ACTIONS}/{action['id']}/approve", {"digest": action["digest"]} | body, status)

    def get_gate(self, target=TARGET):
        return self.get_json("/v1/gate", target=target)

    def promote_target(self, target=TARGET, **fields):
        path = f"/v1/promotions/{self.post_json('/v1/promotions', {'target': target, **fields}, 202)['id']}"
        return wait_until(lambda: (promotion := self.get_json(path))["status"] != "pending" and promotion)

    def list_version_states(self, suite):
        return [version["state"] for version in self.get_json(f"{SUITES}/{suite['id']}")["versions"]]
