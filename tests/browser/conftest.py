import pytest
from playwright.sync_api import expect

from tests.support.browser import ConsoleRecorder, find_chromium

LOOPBACK_ONLY_RULES = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {
        "executable_path": find_chromium(),
        "args": [f"--host-resolver-rules={LOOPBACK_ONLY_RULES}", "--no-proxy-server", "--disable-gpu"],
    }


@pytest.fixture
def console():
    """Fail the test on any console error that it has not declared with `console.allow_error`."""
    recorder = ConsoleRecorder()
    yield recorder
    assert recorder.list_unexpected_errors() == []


@pytest.fixture
def new_context(new_context, console):
    """Override Playwright's factory, so that every page of every context reports to `console`."""

    def create_context(**options):
        context = new_context(**options)
        console.attach_context(context)
        return context

    return create_context


@pytest.fixture
def new_page(new_context):
    def create_page(**options):
        page = new_context(**options).new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    return create_page


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def portal(page, tenant):
    """A page on which the tenant's developer has signed in."""
    page.goto(tenant.create_sign_in_link("developer", "developer"))
    return page
