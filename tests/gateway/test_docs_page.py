from playwright.sync_api import expect


def test_a_key_shows_its_tools_and_calls_one(server, page, console_errors):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{server.url}/api/docs/")
    page.get_by_label("API key").fill(server.key("docs@example.com", ["read"]))
    page.get_by_role("button", name="Use this key").click()

    page.get_by_text("/api/v1/memory_stats").click()
    expect(page.get_by_text("/api/v1/memory_add")).to_have_count(0)
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"memories": 0')
    assert all(url.startswith(server.url) for url in requests)
    assert console_errors == []
