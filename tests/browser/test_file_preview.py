from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, upload_file
from tests.support.files import make_workbook


def test_the_sheet_an_ambiguous_column_and_lists_are_chosen_in_the_preview(portal):
    rows = [["March cases"], ["question", "answer", "ground_truths"], ["Largest US city?", "Boston", "['NYC', 'NY']"]]
    content = make_workbook(Notes=[["Read me"]], Cases=rows)
    preview = portal.locator("#preview")
    click_link(portal, "Datasets")
    click_button(portal, "New dataset")
    fill_fields(portal, {"Name": "cities"})
    portal.set_input_files("[type=file]", {"name": "a.xlsx", "mimeType": "application/zip", "buffer": content})
    expect(preview).to_contain_text("Notes and Cases")
    click_button(portal, "Create")
    expect(portal.locator("#file-error")).to_contain_text("Notes and Cases")

    portal.locator("#sheet").select_option("Cases")
    expect(preview).to_contain_text("Skipped above the header: row 1.")
    expect(portal.locator("#file-error")).to_be_hidden()
    click_button(portal, "Create")
    expect(portal.locator("#file-error")).to_contain_text("answer or ground_truths could be expected")
    portal.locator("#column-expected").select_option("ground_truths")
    expect(preview).to_contain_text("The cell is a list")
    portal.locator("#expected_lists").select_option("any_of")
    expect(preview).to_contain_text('["NYC", "NY"]')
    assert_accessible(portal)
    click_button(portal, "Create")

    expect(portal.locator("#list")).to_contain_text('["NYC", "NY"]')


def test_the_delimiter_and_header_row_are_chosen_in_the_preview(portal):
    preview = portal.locator("#preview")
    click_button(portal, "New suite")
    upload_file(portal, "a.csv", "Rot, Blau;Farben\nEins, Zwei;Zahlen\n")
    expect(preview).to_contain_text("comma or semicolon")

    portal.locator("#delimiter").select_option("semicolon")
    expect(preview).to_contain_text("No header was found")
    portal.locator("#header_row").select_option("0")

    expect(portal.get_by_role("region", name="Preview").locator("td")).to_have_text(
        ["Rot, Blau", "Farben", "Eins, Zwei", "Zahlen"]
    )
