"""Uploading and freezing datasets through the API."""

import itertools
import json
import random

from tests.benchmarks.footprint import read_memory_mib
from tests.benchmarks.harness import make_sum_examples, measure_median_seconds, measure_seconds, print_measurement
from tests.support.processes import list_descendants

DATASET_REFS = (f"data-{number}" for number in itertools.count())


def make_prose_csv(count):
    """Return `count` questions of about 40 Zipf-distributed words. A fifth of them are in the holdout split."""
    generator = random.Random(count)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=generator.randint(2, 9))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = ["input,expected,split"]
    for number in range(count):
        question = " ".join(generator.choices(words, cum_weights=weights, k=40))
        lines.append(f"{question} {number}?,{number},{'' if number % 5 else 'test'}")
    return "\n".join(lines).encode()


def run_benchmark(environment):
    def create_versions_path():
        dataset = environment.send_request("POST", "/v1/datasets", json={"ref": next(DATASET_REFS)}).json()
        return f"/v1/datasets/{dataset['id']}/versions"

    # Each upload has different examples, since a body that the tenant already has is not stored again.
    bodies = [
        json.dumps({"examples": [case | {"context": str(n)} for case in make_sum_examples(10_000)]}) for n in range(7)
    ]
    upload_seconds = measure_median_seconds(
        lambda: environment.send_request("POST", create_versions_path(), data=bodies.pop()), 7
    )
    print_measurement("Upload 10,000 examples", f"{upload_seconds:.2f} s")

    def import_and_freeze(file):
        path = create_versions_path()
        environment.send_request("POST", path, files={"file": ("rows.csv", file)})
        environment.send_request("POST", f"{path}/1/freeze")

    small_file, large_file = make_prose_csv(10_000), make_prose_csv(100_000)
    small_seconds = measure_seconds(lambda: import_and_freeze(small_file))
    large_seconds = measure_seconds(lambda: import_and_freeze(large_file))
    print_measurement("Import and freeze 10,000 rows of prose, leakage included", f"{small_seconds:.2f} s")
    peak_mib = max(read_memory_mib(pid, "status", "VmHWM") for pid in list_descendants(environment.server.pid))
    print_measurement(
        "The same for 100,000",
        f"{large_seconds:.2f} s, ratio {large_seconds / small_seconds:.1f}, peak {peak_mib:.0f} MiB",
    )
