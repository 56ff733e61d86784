import json

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, fill_fields, get_field


def test_one_submission_shows_the_errors_of_every_field(portal, developer):
    developer.create_suite(name="taken")
    developer.create_dataset(ref="managed")
    click_button(portal, "New suite")
    fill_fields(
        portal,
        {
            "Name": "Taken",
            "Target": "robot:helper@1",
            "Dataset": "managed",
            "Metrics": "exact_match, bleu, rouge",
            "Thresholds": '{"exact_match": 80, "contains": 1, "latency": 5}',
            "Cases": json.dumps([{"expected": "no input"}, {"input": "no expected"}]),
        },
    )
    click_button(portal, "Create")

    expect(portal.locator("#name-error")).to_contain_text("exists")
    expect(portal.locator("#target-error")).to_be_visible()
    for name, messages in {
        "metrics": ["bleu is not", "rouge is not"],
        "thresholds": ["write 0.8 for 80%", "contains is not among", "latency is not among"],
        "cases": ["Item 1, input", "is managed", "no expected (row 2)"],
    }.items():
        for message in messages:
            expect(portal.locator(f"#{name}-error")).to_contain_text(message)
    assert_accessible(portal)


def test_the_sample_case_is_pointed_out_until_it_is_replaced(portal, developer):
    developer.create_dataset(ref="existing")
    click_button(portal, "New suite")
    note = portal.locator("#sample-case-note")

    expect(note).to_be_visible()
    fill_fields(portal, {"Dataset": "existing"})
    expect(note).to_be_hidden()
    fill_fields(portal, {"Dataset": "new"})
    click_button(portal, "Create")
    expect(get_field(portal, "Name")).to_have_attribute("aria-invalid", "true")
    expect(note).to_be_visible()
    assert_accessible(portal)
    fill_fields(portal, {"Cases": '[{"input": "a", "expected": "b"}]'})
    expect(note).to_be_hidden()
