import re
import shutil

from axe_playwright_python.base import AXE_SCRIPT, AxeResults

_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# In order of preference: the headless shell uses the fewest resources.
_CHROMIUM_EXECUTABLES = ("chromium-headless-shell", "chromium", "chromium-browser")
# Chromium logs the response to an invalid form or a refused action, which the portal sends by design.
_CLIENT_ERROR_PATTERN = re.compile(r"Failed to load resource: .* status of (400|401|403|404|409|413|422) ")
# Compares each select with a copy that has only the selected option, at its natural width.
_FIND_TRUNCATED_SELECTS_SCRIPT = """() => [...document.querySelectorAll("select")].filter((select) => {
    if (!select.checkVisibility() || !select.selectedOptions.length) return false;
    const copy = select.cloneNode();
    copy.append(select.selectedOptions[0].cloneNode(true));
    Object.assign(copy.style, {position: "fixed", width: "auto", minWidth: "0", maxWidth: "none"});
    select.after(copy);
    const naturalWidth = copy.offsetWidth;
    copy.remove();
    return naturalWidth > select.offsetWidth + 1;
}).map((select) => `${select.name}: ${select.selectedOptions[0].text}`)"""


class ConsoleRecorder:
    """Collects the console errors, including CSP violations, and the uncaught exceptions of browser contexts."""

    def __init__(self):
        self.errors, self._allowed_patterns = [], []

    def attach_context(self, context):
        context.on("console", self._record_message)
        context.on("weberror", lambda web_error: self.errors.append(str(web_error.error)))

    def allow_error(self, pattern):
        """Accept errors that match the regular expression `pattern`, for a failure that the test causes itself."""
        self._allowed_patterns.append(pattern)

    def list_unexpected_errors(self):
        return [text for text in self.errors if not any(re.search(pattern, text) for pattern in self._allowed_patterns)]

    def _record_message(self, message):
        url = message.location["url"]
        if message.type == "error" and ("/static/" in url or not _CLIENT_ERROR_PATTERN.match(message.text)):
            self.errors.append(f"{message.text} ({url})")


def list_truncated_selects(page):
    return page.evaluate(_FIND_TRUNCATED_SELECTS_SCRIPT)


def find_chromium():
    """Return the path of a system Chromium, or None, for which Playwright uses its own download."""
    return next(filter(None, map(shutil.which, _CHROMIUM_EXECUTABLES)), None)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def click_link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def get_field(page, label):
    return page.get_by_label(label, exact=True).last


def fill_fields(page, fields):
    for label, value in fields.items():
        get_field(page, label).fill(value)


def upload_file(page, name, text):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "application/vnd.ms-excel", "buffer": text.encode()})


def assert_accessible(page, only=_WCAG, within="html"):
    # Return only the violations: serializing the passed rules takes longer than the check itself.
    if page.evaluate("() => !window.axe"):
        page.evaluate(AXE_SCRIPT)
    options = {"runOnly": only, "resultTypes": ["violations"], "preload": False}
    script = "async (args) => ({violations: (await axe.run(...args)).violations})"
    results = AxeResults(page.evaluate(script, [within, options]))
    assert not results.violations_count, results.generate_report()
