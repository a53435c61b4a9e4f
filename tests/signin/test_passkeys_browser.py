import uuid

from playwright.sync_api import expect

from tests.signin.conftest import PASSWORD


def test_a_passkey_signs_in_alone_or_after_the_password_until_it_is_removed(server, page):
    site, email = server.url.replace("127.0.0.1", "localhost"), f"{uuid.uuid4().hex}@example.com"
    devtools = page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    able = dict.fromkeys(["hasResidentKey", "hasUserVerification", "isUserVerified"], True)
    options = able | {"protocol": "ctap2", "transport": "internal"}
    devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    def give_password():
        page.get_by_label("E-mail").fill(email)
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")

    page.goto(f"{site}/accounts/login/")
    press("Sign in with a passkey")
    expect(page.get_by_text("No passkey was used")).to_be_visible()

    page.goto(f"{site}/accounts/signup/?next=/accounts/security/")
    give_password()
    press("Add passkey", "link")
    page.wait_for_load_state()
    page.get_by_label("Name").fill("Laptop")
    page.keyboard.press("Enter")
    expect(page.get_by_text("10 of 10 are left")).to_be_visible()

    press("Sign out")
    page.wait_for_load_state()
    page.goto(f"{site}/accounts/devices/")
    press("Sign in with a passkey")
    expect(page.get_by_text("This device")).to_be_visible()

    page.context.clear_cookies()
    page.goto(f"{site}/accounts/security/")
    give_password()
    page.wait_for_url("**/2fa/authenticate/")
    press("Use a passkey")
    press("Remove Laptop", "link")
    press("Remove passkey")
    expect(page.get_by_text("Passkey removed.")).to_be_visible()

    page.context.clear_cookies()
    page.goto(f"{site}/accounts/login/")
    press("Sign in with a passkey")
    expect(page.get_by_text("That was not accepted")).to_be_visible()
