"""Responses for pages, partials, side panels and redirects, and htmx request headers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from flask import Response, flash, g, make_response, redirect, render_template, request, url_for
from markupsafe import Markup
from pydantic import BaseModel

from gatebook.common.errors import GatebookError, NotFoundError
from gatebook.common.schema import parse_input
from portal.web.support.list_state import (
    LIST_PARAMETER,
    add_list_url,
    dispatch_request_path,
    get_list_url,
    switch_request_url,
)


def is_htmx_request() -> bool:
    return "HX-Request" in request.headers


def get_target_id() -> str:
    """The id of the element that htmx will swap. The header's form is `tag#id`."""
    return request.headers.get("HX-Target", "").partition("#")[2]


def get_source_id() -> str:
    """The id of the element that triggered the htmx request."""
    return request.headers.get("HX-Source", "").partition("#")[2]


def parse_query[SchemaT: BaseModel](schema: type[SchemaT]) -> SchemaT:
    return parse_input(schema, request.args.to_dict())


def render_page(template: str, **context: Any) -> Response:
    """Render `template`, or the partial for the htmx target if there is one: `#list` is the sibling `_list.html`."""
    region = get_target_id()
    partials = [f"{template.rpartition('/')[0]}/_{region}.html"] if region in ("list", "progress") else []
    return make_response(render_template([*partials, template], **context), g.get("status", 200))


def render_panel(
    template: str, render_background_page: Callable[[], Response], close_url: str, **context: Any
) -> Response:
    """Render only the panel for an htmx request, and the background page with it for a full page load.

    The background is the page in the `list` parameter. Without one, it is `render_background_page`, at `close_url`.
    """
    if "panel" in g:
        raise NotFoundError("The list parameter names a panel, which cannot be a background page.")
    list_url = get_list_url()
    g.close_url = list_url or close_url
    html = render_template(template, **context)
    if is_htmx_request():
        return make_response(html, g.get("status", 200))
    g.panel = Markup(html)
    if list_url is None or request.method != "GET":
        switch_request_url(list_url if list_url and list_url.startswith(f"{close_url}?") else close_url)
        return render_background_page()
    return _render_list_background(list_url)


def _render_list_background(list_url: str) -> Response:
    query = urlencode([item for item in request.args.items() if item[0] != LIST_PARAMETER])
    url_without_list = f"{request.script_root}{quote(request.path)}?{query}".removesuffix("?")
    switch_request_url(list_url)
    with suppress(GatebookError):
        if (response := dispatch_request_path()).status_code == 200:
            return response
    # The list's object was deleted or its query is invalid. The panel is still valid.
    return make_response(redirect(url_without_list))


def redirect_to(endpoint: str, toast: str | None = None, **values: Any) -> Response:
    """Redirect to `endpoint` and flash `toast` if given. The list that the request came from keeps its query."""
    url, list_url = url_for(endpoint, **values), get_list_url() or ""
    return _create_redirect(list_url if list_url.startswith(f"{url}?") else url, toast)


def redirect_to_panel(endpoint: str, toast: str | None = None, **values: Any) -> Response:
    """Like `redirect_to`, for an `endpoint` that is a panel. The background page stays the same."""
    return _create_redirect(add_list_url(url_for(endpoint, **values), get_list_url() or ""), toast)


def _create_redirect(url: str, toast: str | None) -> Response:
    if toast:
        flash(toast)
    return Response(headers={"HX-Redirect": url}) if is_htmx_request() else make_response(redirect(url, 303))
