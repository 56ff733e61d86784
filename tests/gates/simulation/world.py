"""A simulated team with one release pipeline. It knows the true quality of every build that it ships."""

import random
import threading
from dataclasses import dataclass, field

from portal.runs.execution.job import execute_run
from tests.support.factories import make_check
from tests.support.mock_endpoints import make_error_response
from tests.support.releases import COMPARATIVE, ReleaseFixture

THRESHOLD, VALIDITY_HOURS = 0.4, 168
# Of every 15 examples, the number that a build gets wrong. The margin is 10 points below a perfect build.
WRONG_COUNTS = {"perfect": 0, "below margin": 2, "far below margin": 5, "below threshold": 10}


def make_example(number):
    """The first two of every 15 examples share the third one's input, and differ from it only in their context."""
    input_number = number + 2 - number % 15 if number % 15 < 2 else number
    return {"input": f"question {input_number}", "context": f"document {number}", "expected": f"answer{input_number}"}


@dataclass
class Build:
    quality: str

    @property
    def is_acceptable(self):
        return self.quality == "perfect"

    def get_answer(self, example):
        is_wrong = int(example["context"].split()[-1]) % 15 < WRONG_COUNTS[self.quality]
        return "unsure" if is_wrong else example["input"].replace("question ", "answer")


@dataclass
class Version:
    name: str
    build: Build
    id: str = ""
    endpoint: object = None
    # Which of its attempts answer everything correctly by chance, by their index.
    lucky_attempts: object = ()
    # The first run of each attempt that got an answer.
    origin_ids: list = field(default_factory=list)
    approved_build: Build | None = None
    was_run_on_failing_build: bool = False
    executed_at_hour: float = 0


class World(ReleaseFixture):
    """`hosting` is "own URL", "shared URL" or "recorded". Runs execute in this process, in the test's order."""

    def __init__(self, tenant, add_endpoint, seed, hosting):
        self.random, self.hosting, self.add_endpoint = random.Random(seed), hosting, add_endpoint
        self.versions, self.hour, self.log = {}, 0, []
        self.deployed_build, self.unavailable_numbers, self.crashing_numbers = None, (), ()
        self.scorer = tenant.developer.create_scorer("executable", command="true") if hosting == "recorded" else None
        super().__init__(tenant, 60, decision=COMPARATIVE, validity_hours=VALIDITY_HOURS)
        self.shared_endpoint = add_endpoint(self.handle_call)

    def activate_examples(self, examples):
        self.examples = [example | make_example(number) for number, example in enumerate(examples)]
        checks = [make_check(self.developer.create_dataset(self.examples), THRESHOLD, scorer_ref="contains")]
        if self.scorer:
            checks.append({"check_key": "tests", "scorer_ref": self.scorer["ref"], "aggregation": "all_pass"})
        self.tenant.create_active_version(checks, self.suite, **self.settings)
        for version in self.versions.values():
            version.was_run_on_failing_build = False
        self.end_luck()

    def end_luck(self):
        """After a new baseline or suite version, a further attempt is a fair sample and not a repeated one."""
        for version in self.versions.values():
            version.lucky_attempts = ()

    def handle_call(self, call):
        number = int(call.body["context"].split()[-1])
        if number in self.unavailable_numbers:
            return make_error_response(404, "unavailable")
        if number in self.crashing_numbers:
            return make_error_response(400, "crashed")
        return {"answer": self.deployed_build.get_answer(call.body)}

    def add_version(self, quality, endpoint=None):
        version = Version(f"{self.family}@{len(self.versions)}", Build(quality))
        self.versions[version.name] = version
        if self.hosting == "recorded":
            self.upload_outputs(version, version.build)
            execution = {"scorer_digest": self.scorer["versions"][0]["digest"], "commit": "a" * 40, "exit_status": 0}
            self.developer.post_json(f"/v1/targets/{version.id}/executions", execution)
            version.executed_at_hour = self.hour
        else:
            version.endpoint = endpoint or (
                self.shared_endpoint if self.hosting == "shared URL" else self.add_endpoint(self.handle_call)
            )
            self.connect_endpoint(version.name, version.endpoint, 201)
        return version

    def connect_endpoint(self, name, endpoint, status=None):
        config = {"body": {"input": "{{input}}", "context": "{{context}}"}, "answer_path": "$.answer"}
        connection = self.developer.create_connection(endpoint.url, "http", max_concurrency=32)["name"]
        body = {"target": name, "kind": "http", "connection": connection, "config": config}
        response = self.developer.send_request("POST", "/v1/targets", json=body)
        assert status in (None, response.status_code), response.text
        return response.status_code < 300

    def upload_outputs(self, version, build):
        outputs = [
            {"input": example["input"], "example_context": example["context"], "output": build.get_answer(example)}
            for example in self.examples
        ]
        version.id = self.developer.record_outputs(outputs, version.name)["id"]

    def execute_run(self, run, build=None):
        """Execute `run` while its endpoint serves `build`, or else the build of its own version."""
        run = self.developer.get_run(run)
        version, origin_id = self.versions[run["target"]], run["origin_id"] or run["id"]
        if origin_id not in version.origin_ids:
            version.origin_ids.append(origin_id)
        is_lucky = version.origin_ids.index(origin_id) in version.lucky_attempts
        self.deployed_build = build or (Build("perfect") if is_lucky else version.build)
        if (baseline := self.versions.get(run["baseline"])) and baseline.endpoint not in (None, version.endpoint):
            baseline.endpoint.handler = lambda call: {"answer": baseline.build.get_answer(call.body)}
        if version.endpoint:
            version.endpoint.handler = self.handle_call
        with self.tenant.install.app.app_context():
            execute_run(run["id"], threading.Event())
        return self.developer.get_run(run)

    def request_run(self, version):
        return self.developer.start_run(self.suite, target=version.name)

    def promote_target(self, target, **fields):
        promotion = self.developer.send_request("POST", "/v1/promotions", json={"target": target, **fields}).json
        while promotion.get("status") == "pending":
            for run in promotion["runs"]:
                if run["status"] == "queued":
                    self.execute_run(run)
            promotion = self.developer.get_json(f"/v1/promotions/{promotion['id']}")
        if promotion.get("status") == "promoted" and promotion["gate"]["decision"] == "allowed":
            self.end_luck()
        return promotion
