import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field

PARAMETERS = {"temperature": 0.7, "user": "007", "logit_bias": {"50": 1.0, "7": -1}, "stop": ["a\r\nb", ""], "n": None}


@pytest.fixture
def target_form(portal, install, endpoint):
    portal.goto(f"{install.url}/targets/new")
    fill_fields(portal, {"Target version": "model:echo@1", "URL": endpoint().url, "Model": "echo"})
    return portal


def connect_target(page, client):
    """Submit the target form, and return the target version that it has created."""
    click_button(page, "Connect")
    expect(page.get_by_role("button", name="Test with one call")).to_be_visible()
    return max(client.list_items("/v1/targets"), key=lambda target: target["target"])


def add_entry(page, label, number, name, value):
    click_button(page, f"Add field to {label}")
    fill_fields(page, {f"Name of {label} {number}": name, f"Value of {label} {number}": value})


def test_parameters_and_tools_are_entered_without_json(target_form, developer):
    for number, entry in enumerate([("temperature", "0.7"), ("user", "007"), ("store", "true"), ("tag", "12")], 1):
        add_entry(target_form, "Parameters", number, *entry)
    get_field(target_form, "Type of Parameters 4").select_option("string")
    click_button(target_form, "Add field to Parameters")
    click_button(target_form, "Add item to Tools")
    fill_fields(target_form, {"Value of Tools 1.2.1": '<b>"search"</b>'})
    assert_accessible(target_form)

    config = connect_target(target_form, developer)["config"]
    assert config["parameters"] == {"temperature": 0.7, "user": "007", "store": True, "tag": "12"}
    assert config["tools"][0]["function"]["name"] == '<b>"search"</b>'


def test_an_edit_keeps_the_other_values_and_the_key_order(target_form):
    fill_fields(target_form, {"Parameters": json.dumps(PARAMETERS)})
    fill_fields(target_form, {"Value of Parameters 2": "8"})

    assert get_field(target_form, "Parameters").input_value() == json.dumps(PARAMETERS | {"user": "8"}, indent=2)


def test_an_untouched_next_version_has_the_same_config(target_form, developer):
    fill_fields(target_form, {"Parameters": json.dumps(PARAMETERS), "Tools": "[]"})
    first_version = connect_target(target_form, developer)
    click_button(target_form, "Next version")
    expect(get_field(target_form, "Name of Parameters 5")).to_be_visible()

    second_version = connect_target(target_form, developer)
    assert second_version["id"] != first_version["id"]
    assert json.dumps(second_version["config"]) == json.dumps(first_version["config"])


def test_edit_and_run_again_changes_only_the_edited_parameter(portal, install, developer, endpoint):
    connection = developer.create_connection(endpoint().url)["name"]
    config = {"model": "m", "parameters": PARAMETERS}
    body = {"target": "agent:helper@1", "kind": "openai", "connection": connection, "config": config}
    # The test client's `json` option sorts the keys.
    developer.post_json("/v1/targets", data=json.dumps(body), content_type="application/json")
    portal.goto(f"{install.url}/quality/runs/{developer.run_suite(developer.create_suite())['id']}")
    click_button(portal, "Edit and run again")
    fill_fields(portal, {"Value of Parameters 1": "0.2"})
    assert_accessible(portal)
    click_button(portal, "Run")
    expect(portal.get_by_role("dialog")).to_have_count(0)

    config = max(developer.list_items("/v1/targets"), key=lambda target: target["target"])["config"]
    assert json.dumps(config["parameters"]) == json.dumps(PARAMETERS | {"temperature": 0.2})


@pytest.mark.parametrize(
    ("label", "value", "message"),
    [
        ("Value of Parameters 2", "0,7", "Write a number"),
        ("Name of Parameters 2", "seed", "occurs twice"),
        ("Name of Parameters 2", "", "Give a name"),
    ],
)
def test_an_invalid_entry_blocks_the_submission(target_form, developer, label, value, message):
    fill_fields(target_form, {"Parameters": '{"seed": 1, "top_p": 1}', label: value})
    click_button(target_form, "Connect")

    expect(get_field(target_form, label)).to_be_focused()
    expect(target_form.get_by_text(message)).to_be_visible()
    assert_accessible(target_form)
    click_button(target_form, "Remove Parameters 2")
    assert connect_target(target_form, developer)["config"]["parameters"] == {"seed": 1}


def test_invalid_json_is_kept_and_disables_the_fields(target_form):
    fill_fields(target_form, {"Parameters": '{"seed": '})
    expect(target_form.get_by_role("button", name="Add field to Parameters")).to_have_count(0)
    click_button(target_form, "Connect")

    expect(target_form.get_by_text("Invalid JSON")).to_be_visible()
    expect(get_field(target_form, "Parameters")).to_have_value('{"seed": ')


def test_a_request_body_gets_nested_fields_after_a_change_of_kind(target_form, developer):
    get_field(target_form, "Answers come from").select_option("http")
    expect(get_field(target_form, "Value of Request body 1")).to_have_value("{{input}}")
    add_entry(target_form, "Request body", 2, "options", "")
    get_field(target_form, "Type of Request body 2").select_option("array")
    click_button(target_form, "Add item to Request body 2")
    fill_fields(target_form, {"Value of Request body 2.1": "3"})

    assert connect_target(target_form, developer)["config"]["body"] == {"input": "{{input}}", "options": [3]}


def test_a_judge_has_parameter_fields(portal, install):
    portal.goto(f"{install.url}/scorers/new")
    add_entry(portal, "Parameters", 1, "temperature", "0")

    assert json.loads(get_field(portal, "Parameters").input_value()) == {"temperature": 0}
    assert_accessible(portal)


def test_the_metadata_of_a_row_is_edited_with_fields(portal, install, developer):
    dataset = developer.create_dataset([{"input": "question", "metadata": {"code": "007"}}])
    path = f"/datasets/{dataset['id']}/versions"
    developer.post_json(f"/v1{path}/1/copy")
    portal.goto(f"{install.url}{path}/2")
    click_link(portal, "question")
    add_entry(portal, "Metadata", 2, "language", "fr")
    assert_accessible(portal)
    click_button(portal, "Save")

    expect(portal.locator(".toast")).to_have_text("Saved")
    assert developer.list_items(f"/v1{path}/2/examples")[0]["metadata"] == {"code": "007", "language": "fr"}
