"""One target family with an active suite, for tests of the gate."""

import secrets

from tests.support.clock import advance_clock
from tests.support.factories import make_check, make_examples

COMPARATIVE = {"rule": "non_inferiority", "margin": 0.1}
HTTP_CONFIG = {"body": {"question": "{{input}}"}, "answer_path": "$.answer"}


def get_example_number(call):
    return int(call.body["question"].split()[-1])


def make_agent(wrong_numbers=()):
    """A handler for an `http` target that answers `make_examples` correctly, except for `wrong_numbers`."""
    return lambda call: {"answer": "no" if (number := get_example_number(call)) in wrong_numbers else str(number)}


class ReleaseFixture:
    def __init__(self, tenant, example_count=60, threshold=0.5, check_fields=None, **settings):
        self.tenant, self.developer = tenant, tenant.developer
        self.family, self.threshold, self.check_fields = (
            f"agent:shop-{secrets.token_hex(4)}",
            threshold,
            check_fields or {},
        )
        self.settings = {"modes": ["offline", "release_gate"]} | settings
        self.suite = self.developer.post_json("/evaluations/api/suites", {"name": self.family, "target": self.family})
        self.developer.request_json("DELETE", f"/evaluations/api/suites/{self.suite['id']}/versions/1")
        self.activate_examples(make_examples(example_count))

    def activate_examples(self, examples):
        """Return the approved request."""
        self.examples = examples
        check = make_check(self.developer.create_dataset(examples), self.threshold, **self.check_fields)
        version = self.developer.create_frozen_version([check], self.suite, **self.settings)
        return self.tenant.officer.approve_action(self.developer.request_activation(version))

    def connect_version(self, version, endpoint, **connection):
        return self.developer.connect_target(endpoint, f"{self.family}@{version}", "http", HTTP_CONFIG, **connection)

    def record_version(self, version, wrong_numbers=()):
        outputs = {
            example["input"]: "no" if number in wrong_numbers else example["expected"]
            for number, example in enumerate(self.examples)
        }
        return self.developer.record_outputs(outputs, f"{self.family}@{version}")

    def start_run(self, version, **fields):
        return self.developer.start_run(self.suite, target=f"{self.family}@{version}", **fields)

    def run_version(self, version, **fields):
        return self.developer.wait_for_run(self.start_run(version, **fields))

    def retry_run(self, run):
        return self.developer.wait_for_run(self.developer.post_json(f"/v1/evaluations/runs/{run['id']}/retry-errors"))

    def promote_version(self, version, **fields):
        return self.developer.promote_target(f"{self.family}@{version}", **fields)

    def get_gate(self, version):
        return self.developer.get_gate(f"{self.family}@{version}")

    def get_suite_state(self, version):
        return self.get_gate(version)["suites"][0]

    def override_version(self, version):
        body = {"target": f"{self.family}@{version}", "reason": "A hotfix."}
        return self.tenant.officer.approve_action(self.developer.post_json("/v1/gate/overrides", body))

    def roll_back(self):
        return self.developer.promote_target(self.family, rollback=True, reason="It was worse.")

    def advance_clock(self, hours):
        advance_clock(self.tenant, self.family, hours)
