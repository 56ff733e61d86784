"""An edit reaches the row that the user opened, and overwrites no concurrent edit."""

import pytest

ROWS = [{"input": f"question {word}", "expected": word} for word in ("one", "two", "three")]


@pytest.fixture
def path(developer):
    """The API path of a draft with `ROWS`."""
    dataset = developer.post_json("/v1/datasets", {"ref": "rows"})
    developer.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": ROWS})
    return f"/v1/datasets/{dataset['id']}/versions/1"


def read_form(page):
    form = page.select_one("dialog form")
    values = {field["name"]: field.get("value", "") for field in form.select("input[type=hidden], input[type=text]")}
    values |= {field["name"]: field.text.removeprefix("\r\n") for field in form.select("textarea")}
    return values | {option.parent["name"]: option["value"] for option in form.select("option[selected]")}


def open_form(client, path, suffix):
    """Return the URL and the values of the form at `suffix` of the version whose API path is `path`."""
    url = f"{path.removeprefix('/v1')}/{suffix}"
    return url, read_form(client.get_html(url))


def list_expected(client, path):
    return [row["expected"] for row in client.list_items(f"{path}/examples")]


def replace_last_row(client, path):
    client.request_json("DELETE", f"{path}/examples/3")
    client.post_json(f"{path}/examples", {"examples": [{"input": "other", "expected": "other"}]})


def recreate_draft(client, path):
    client.request_json("DELETE", path)
    client.post_json(path.removesuffix("/1"), {"examples": [*ROWS[:2], {"input": "other", "expected": "other"}]})


def test_a_position_survives_a_removal_and_new_splits(developer, path):
    url, values = open_form(developer, path, "rows/2")
    developer.request_json("DELETE", f"{path}/examples/1")
    developer.post_json(f"{path}/splits", {"holdout": 0})

    developer.get_html(url, 303, form=values | {"expected": "edited"})

    assert list_expected(developer, path) == ["edited", "three"]


def test_a_position_is_never_reused(developer, path):
    replace_last_row(developer, path)

    assert [row["position"] for row in developer.list_items(f"{path}/examples")] == [1, 2, 4]


@pytest.mark.parametrize(("change_draft", "status"), [(replace_last_row, 404), (recreate_draft, 409)])
@pytest.mark.parametrize("action", ["", "/remove", "/erase"])
def test_a_stale_panel_changes_no_other_row(tenant, developer, path, change_draft, status, action):
    url, values = open_form(tenant.admin, path, "rows/3")
    change_draft(developer, path)

    tenant.admin.get_html(url + action, status, form=values | {"expected": "edited"})

    assert list_expected(developer, path) == ["one", "two", "other"]


@pytest.mark.parametrize("action", ["discard", "freeze"])
def test_a_stale_page_does_not_act_on_a_recreated_draft(developer, path, action):
    form = developer.get_html(path.removeprefix("/v1")).select_one(f"form[action$={action}]")
    recreate_draft(developer, path)

    developer.get_html(form["action"], 409, form={field["name"]: field["value"] for field in form.select("input")})

    assert developer.get_json(path)["state"] == "draft"


def test_the_api_refuses_a_stale_etag(tenant, developer, path):
    etag = developer.list_items(f"{path}/examples")[2]["etag"]
    recreate_draft(developer, path)

    developer.request_json("PUT", f"{path}/examples/3", {"input": "mine"}, 409, headers={"If-Match": etag})
    developer.request_json("DELETE", f"{path}/examples/3", status=409, headers={"If-Match": etag})
    tenant.admin.post_json(f"{path}/erase", {"positions": [3], "etags": [etag]}, 409)

    assert list_expected(developer, path) == ["one", "two", "other"]


def test_the_api_accepts_the_current_etag(developer, path):
    etag = developer.list_items(f"{path}/examples")[0]["etag"]

    row = developer.request_json("PUT", f"{path}/examples/1", {"input": "mine"}, headers={"If-Match": f'"{etag}"'})

    assert row["input"] == "mine"


def test_a_conflict_keeps_both_texts_and_a_second_save_overwrites(developer, path):
    url, values = open_form(developer, path, "rows/1")
    developer.request_json("PUT", f"{path}/examples/1", ROWS[0] | {"expected": ["<b>theirs</b>"]})

    page = developer.get_html(url, 409, form=values | {"expected": "mine"})

    assert "<b>theirs</b>" in page.select_one("dialog .quote").text
    assert read_form(page)["expected"] == "mine"
    assert list_expected(developer, path)[0] == ["<b>theirs</b>"]
    developer.get_html(url, 303, form=read_form(page))
    assert list_expected(developer, path)[0] == "mine"


@pytest.mark.parametrize("action", ["", "/remove", "/erase"])
def test_a_changed_key_is_a_conflict(tenant, developer, path, action):
    url, values = open_form(tenant.admin, path, "rows/1")
    developer.request_json("PUT", f"{path}/examples/1", ROWS[0] | {"key": "theirs"})

    tenant.admin.get_html(url + action, 409, form=values)

    assert developer.list_items(f"{path}/examples")[0].items() >= {"key": "theirs", "expected": "one"}.items()


def test_a_conflict_shows_no_hidden_holdout_value(tenant, developer, path):
    url, values = open_form(developer, path, "rows/1")
    tenant.admin.request_json("PUT", f"{path}/examples/1", ROWS[0] | {"expected": "xyzzy", "split": "holdout"})

    assert "xyzzy" not in developer.get_html(url, 403, form=values).text


@pytest.mark.parametrize("private_input", ['I am "Zoë" 100%', [{"role": "user", "content": "I am Zoë"}]])
def test_erasure_offers_every_row_with_the_input(tenant, developer, private_input):
    decoy = {"input": "unrelated", "metadata": {"input": private_input}}
    developer.create_dataset([{"input": private_input, "expected": "old"}, decoy], "people")
    developer.create_dataset([{"input": private_input, "context": "copied"}], "copies")
    dataset = developer.create_dataset([{"input": private_input, "expected": "new"}], "people")
    path = f"/v1/datasets/{dataset['id']}/versions"

    offered_rows = developer.list_items(f"{path}/2/examples/1/same-input")
    url, values = open_form(tenant.admin, f"{path}/2", "rows/1/erase")
    tenant.admin.get_html(url, 303, form=values | {"same_input": "y"})

    assert [(row["dataset"], row["version"]) for row in offered_rows] == [("copies", 1), ("people", 1)]
    assert [row["erased"] for row in developer.list_items(f"{path}/1/examples")] == [True, False]


@pytest.mark.parametrize(("options", "erased_count"), [({}, 1), ({"same_input": True}, 2)])
def test_the_api_erases_rows_with_the_input_on_request(tenant, developer, options, erased_count):
    developer.create_dataset([{"input": "private", "expected": "old"}], "people")
    dataset = developer.create_dataset([{"input": "private", "expected": "new"}], "people")

    response = tenant.admin.post_json(f"/v1/datasets/{dataset['id']}/versions/2/erase", {"positions": [1]} | options)

    assert response == {"erased": erased_count}


def test_rows_offered_for_erasure_are_redacted(tenant, developer):
    developer.create_dataset([{"input": "private", "expected": "xyzzy", "split": "holdout"}], "people")
    dataset = developer.create_dataset([{"input": "private", "expected": "new"}], "people")
    path = f"/datasets/{dataset['id']}/versions/2"

    for url in (f"{path}/rows/1/erase", f"/v1{path}/examples/1/same-input"):
        assert "xyzzy" not in tenant.reader.get_html(url).text
        assert "xyzzy" in tenant.officer.get_html(url).text
    assert len(tenant.officer.list_items("/v1/audit-events", action="holdout.viewed")) == 2
