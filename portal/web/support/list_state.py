"""The `list` parameter of a panel's URL: the URL of the page behind the panel, with its search, filters and cursor."""

from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from flask import Response, current_app, request
from pydantic import BaseModel
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import HTTPException

from gatebook.common.errors import RequestValidationError
from gatebook.common.schema import parse_input
from portal.web.support.routing import PAGE_ENDPOINTS

LIST_PARAMETER = "list"
# `created` highlights a new row, on one page load only.
_OMITTED_PARAMETERS = (LIST_PARAMETER, "created")


def _match_page(path: str) -> tuple[str, dict[str, Any]] | None:
    """Return the endpoint and view arguments of the portal page at `path`, or None if there is none."""
    if not path.startswith(f"{request.script_root}/") or path.startswith("//"):
        return None
    try:
        endpoint, view_args = current_app.url_map.bind("").match(unquote(path.removeprefix(request.script_root)), "GET")
    except HTTPException:
        return None
    return (endpoint, dict(view_args)) if endpoint in PAGE_ENDPOINTS else None


def _normalize_list_url(path: str, query: str) -> str | None:
    parameters = [item for item in parse_qsl(query, keep_blank_values=True) if item[0] not in _OMITTED_PARAMETERS]
    return f"{path}?{urlencode(parameters)}" if parameters else None


def get_list_url() -> str | None:
    """Return the `list` parameter if it is a portal page with a query. It is user input, and a redirect target."""
    path, _, query = request.args.get(LIST_PARAMETER, "").partition("?")
    page = _match_page(path) if query and "\x00" not in unquote(path + query) else None
    # The path is rebuilt from the route, so it cannot name another host.
    return page and _normalize_list_url(current_app.url_for(page[0], **page[1]), query)


def add_list_url(panel_url: str, list_url: str) -> str:
    """Return `panel_url` with `list_url` as its `list` parameter, unless `list_url` has no state to keep."""
    path, _, query = list_url.partition("?")
    if not query or (normalized_url := _normalize_list_url(path, query)) is None:
        return panel_url
    return f"{panel_url}{'&' if '?' in panel_url else '?'}{urlencode({LIST_PARAMETER: normalized_url})}"


def _parse_query(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))


def parse_list_search[SchemaT: BaseModel](schema: type[SchemaT], page_url: str) -> SchemaT:
    """Parse the query of the `list` parameter. Return the defaults if it is invalid, or not of `page_url`."""
    list_url = get_list_url() or ""
    try:
        return parse_input(schema, _parse_query(list_url) if list_url.startswith(f"{page_url}?") else {})
    except RequestValidationError:
        return schema()


def switch_request_url(url: str) -> None:
    """Make `url` the request's path and query, so that a background page reads its own and not its panel's."""
    request.path = unquote(url.partition("?")[0].removeprefix(request.script_root))
    request.args = ImmutableMultiDict(_parse_query(url))


def dispatch_request_path() -> Response:
    """Call the GET view of the path that `switch_request_url` set, including its authorization check."""
    endpoint, view_args = current_app.url_map.bind("").match(request.path, "GET")
    return current_app.make_response(current_app.ensure_sync(current_app.view_functions[endpoint])(**view_args))
