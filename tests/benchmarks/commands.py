"""Wall time of CLI commands, from process start to exit."""

from tests.benchmarks.harness import make_sum_examples, measure_median_seconds, print_measurement
from tests.benchmarks.runs import METRICS


def run_benchmark(environment):
    developer = environment.developer
    (environment.install.directory / "agent.py").write_text("def answer(question):\n    return '0'\n")
    variables = {
        "GATEBOOK_URL": environment.install.url,
        "GATEBOOK_API_KEY": developer.create_key_client().key["key"],
        "PYTHONPATH": str(environment.install.directory),
    }
    small_suite_id, large_suite_id = (
        developer.create_suite(make_sum_examples(count), METRICS)["id"] for count in (10, 10_000)
    )
    for name, arguments, status, repeat_count in (
        ("gatebook --help", "--help", 0, 7),
        ("gatebook gate", "gate helper@1", 3, 7),
        ("gatebook run --python, 10 cases", f"run {small_suite_id} --python agent:answer", 1, 3),
        ("gatebook run --python, 10,000 cases", f"run {large_suite_id} --python agent:answer", 1, 1),
    ):

        def run_command(arguments=arguments, status=status):
            assert environment.install.run_command(*arguments.split(), **variables).status == status

        print_measurement(name, f"{measure_median_seconds(run_command, repeat_count):.2f} s")
