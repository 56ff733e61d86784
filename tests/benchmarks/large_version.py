"""A version of 100 checks with 50 slices each, in Chromium: the time from each click until its result is visible."""

from playwright.sync_api import sync_playwright

from tests.benchmarks.harness import make_sum_examples, measure_seconds, print_measurement
from tests.support.api_client import SUITES
from tests.support.browser import find_chromium
from tests.support.factories import make_check


def run_benchmark(environment):
    developer = environment.developer
    dataset = developer.create_dataset([case | {"group": n % 50} for n, case in enumerate(make_sum_examples(2000))])

    def make_checks(threshold):
        slices = [{"slice_ref": f"group={n}", "threshold": threshold} for n in range(50)]
        return [make_check(dataset, threshold, f"check-{n}", slices=slices) for n in range(100)]

    suite = environment.tenant.create_active_version(make_checks(0.8))
    developer.create_draft(make_checks(0.7), suite)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.goto(environment.tenant.create_sign_in_link("developer"))

        def measure_step(name, action, result_selector):
            elapsed_seconds = measure_seconds(lambda: (action(), page.wait_for_selector(result_selector)))
            print_measurement(f"100 checks of 50 slices: {name}", f"{elapsed_seconds:.2f} s")

        draft_url = f"{environment.install.url}/quality/suites/{suite['id']}/versions/2"
        measure_step("open the draft", lambda: page.goto(draft_url), "[data-open]")
        measure_step("open a check", lambda: page.click("[data-open]"), "#slice-rows")
        measure_step("save it", lambda: page.click("dialog .primary"), ".toast")
        measure_step("freeze", lambda: page.click(".heading .primary"), ".next")
        measure_step("compare, with 5,100 changes", lambda: page.click("a[href*=diff]"), ".changes")
    assert len(developer.get_json(f"{SUITES}/{suite['id']}/diff", **{"from": 1, "to": 2})["changes"]) == 5100
