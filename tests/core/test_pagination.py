import pytest
import sqlalchemy as sa

from gatebook.common.errors import RequestValidationError
from portal.core.db.pagination import AFTER, FROM, PaginationParams, decode_cursor, encode_cursor, paginate_query
from portal.core.db.tenancy import Tenant
from portal.identity.models import Project

NAMES = ["a", "b", "c", "d", "e"]


@pytest.fixture
def get_page(install, tenant):
    """Pages of two through the tenant's projects, by name."""
    for name in NAMES:
        tenant.admin.post_json("/v1/projects", {"name": name})

    def get_page(cursor="", descending=False):
        with install.begin_transaction():
            query = sa.select(Project).join(Tenant).where(Tenant.name == tenant.name, Project.name != "default")
            page = paginate_query(
                query, PaginationParams(limit=2, cursor=cursor), Project.name_key, descending=descending
            )
            return page.map_items(lambda project: project.name)

    return get_page


@pytest.mark.parametrize(("descending", "expected"), [(False, ["ab", "cd", "e"]), (True, ["ed", "cb", "a"])])
def test_cursors_lead_to_the_last_page_and_back(get_page, descending, expected):
    pages = [get_page(descending=descending)]
    while pages[-1].next_cursor:
        pages.append(get_page(pages[-1].next_cursor, descending))
    while pages[-1].previous_cursor:
        pages.append(get_page(pages[-1].previous_cursor, descending))

    assert ["".join(page.items) for page in pages] == expected + expected[-2::-1]


def test_an_insert_before_the_cursor_repeats_no_row(get_page, tenant):
    first_page = get_page()
    tenant.admin.post_json("/v1/projects", {"name": "aa"})

    assert get_page(first_page.next_cursor).items == ["c", "d"]


def test_an_inclusive_cursor_starts_at_its_row(get_page):
    assert get_page(encode_cursor(FROM, "b")).items == ["b", "c"]


@pytest.mark.parametrize(
    "cursor",
    [
        "!",
        encode_cursor("sideways", 1),
        encode_cursor(AFTER, "1"),
        encode_cursor(AFTER, 2**31),
        encode_cursor(AFTER, 1, 2),
    ],
)
def test_a_malformed_cursor_is_a_validation_error(cursor):
    with pytest.raises(RequestValidationError):
        decode_cursor(cursor, (int,))
