from urllib.parse import urlencode

import pytest

pytestmark = pytest.mark.sqlite_only


def build_panel_path(list_url):
    return f"/scorers/new?{urlencode({'list': list_url})}"


@pytest.mark.parametrize(
    "list_url",
    ["https://example.test/scorers?q=a", "//example.test/?q=a", "/\\example.test?q=a", "/v1/me?q=a", "/scorers?q=%00"],
)
def test_a_list_parameter_that_is_no_page_is_ignored(developer, list_url):
    assert developer.get_html(build_panel_path(list_url)).dialog["data-close-url"] == "/scorers"


@pytest.mark.parametrize("list_url", ["/scorers?cursor=bad", "/datasets/absent?q=a", "/scorers/new?kind=regex", "/?a"])
def test_a_list_that_cannot_be_rendered_is_dropped_from_the_url(developer, list_url):
    assert developer.send_request("GET", build_panel_path(list_url)).location == "/scorers/new"


def test_a_page_of_another_tenant_is_not_rendered_as_the_background(tenant):
    dataset = tenant.developer.create_dataset()

    response = tenant.outsider.send_request("GET", build_panel_path(f"/datasets/{dataset['id']}/versions/1?q=say"))

    assert response.location == "/scorers/new"


def test_the_link_of_a_row_keeps_the_search_in_a_new_tab(developer):
    developer.create_suite(name="alpha")
    link = developer.get_html("/quality/suites?q=alp").select_one("[data-open]")

    assert developer.get_html(link["href"]).select_one("[type=search]")["value"] == "alp"


def test_a_redirect_to_another_panel_keeps_the_search(developer):
    form = {"target": "agent:new@1", "kind": "recorded"}

    response = developer.send_request("POST", "/targets/new?list=%2Ftargets%3Fq%3Dnew", data=form)

    assert developer.get_html(response.location).select_one("[type=search]")["value"] == "new"
