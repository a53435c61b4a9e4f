"""Chromium writes a playbook, edits it, views the difference and exports it."""

import zipfile

import skills_ref
from playwright.sync_api import expect

from tests.pages.test_browser import button, link, sign_up


def test_from_an_empty_editor_to_an_export(page, tmp_path):
    sign_up(page)
    link(page, "Skills").click()
    link(page, "New skill").click()
    preview, body = page.get_by_role("region", name="Preview"), page.get_by_label("Instructions")
    page.get_by_label("Name").fill("Brew Tea")
    page.get_by_label("Description").fill("Brew a pot: use when thirsty --- or cold.")
    expect(preview).to_contain_text("such as 'brew-tea'")
    for title in ("Pour", "Boil"):
        button(page, "Add step").click()
        page.keyboard.type(title)
    button(page, "Move step 2 up").click()
    expect(body).to_have_value("## Steps\n\n1. **Boil.** \n2. **Pour.**")
    button(page, "New text file").click()
    page.get_by_label("Path").fill("references/leaves.md")
    page.get_by_label("Text", exact=True).fill("Assam")
    cup = {"name": "cup.bin", "mimeType": "application/octet-stream", "buffer": b"\0\xff"}
    page.get_by_label("Upload files").set_input_files(cup)
    page.get_by_label("Into").select_option("assets")
    button(page, "Create skill").click()
    expect(page.locator(".errorlist")).to_contain_text("lowercase letters")
    page.get_by_label("Name").fill("brew-tea")
    expect(preview).to_contain_text("This is a valid Agent Skill.")
    button(page, "Create skill").click()

    link(page, "Edit").click()
    body.fill(body.input_value().replace("Pour", "Serve"))
    page.get_by_label("What changed").fill("Politer")
    button(page, "Save").click()
    link(page, "Versions").click()
    expect(page.locator("del")).to_have_text("2. **Pour.**")
    expect(page.locator("ins")).to_have_text("2. **Serve.**")
    with page.expect_download() as download:
        link(page, "Export").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert skills_ref.validate(tmp_path / "brew-tea") == []
    assert (tmp_path / "brew-tea/assets/cup.bin").read_bytes() == b"\0\xff"
    assert (tmp_path / "brew-tea/references/leaves.md").read_text() == "Assam"

    page.get_by_role("link", name="Version 1").click()
    button(page, "Restore").click()
    expect(page.get_by_role("article")).to_contain_text("Pour.")
