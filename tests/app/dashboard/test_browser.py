"""The dashboard in headless Chromium, against a real `okl serve`."""

import re
import shutil

import pytest

from tests.app.dashboard.surfer import PRINTING, SHOP, stranger_says
from tests.support.deliveries import merged_advice
from tests.support.harness import TOKEN, Deployment
from tests.support.servers import wait_until

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH (Debian: chromium)")
    with playwright.sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def okl(browser, tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("server")) as running:
        example = {"path": "run.py", "before": "\nos.system(command)", "after": "subprocess.run(command)"}
        detector = {"kind": "ast", "pattern": "os.system($$$)", "language": "python", "level": "block"}
        body = f"It goes through a shell.\n\n![chart](http://localhost:{running.port}/static/logo.svg)"
        running.record("Never call `os.system()`", body=body, example=example, detector=detector)
        yield running


@pytest.fixture
def tab(browser, okl):
    """Fails the test on a script error, a breach of the content policy, or a request to another site."""
    context, faults = browser.new_context(base_url=okl.url), []
    tab = context.new_page()
    tab.on("pageerror", faults.append)
    tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield tab
    context.close()
    assert faults == []


def sign_in(tab, path):
    tab.goto(path)
    tab.get_by_label("Token").fill(TOKEN)
    and_load(tab, lambda: tab.keyboard.press("Enter"))


def and_load(tab, act):
    with tab.expect_event("load"):
        act()


def test_signing_in_with_the_printed_link_the_command_and_a_token(tab, okl):
    printed = wait_until(lambda: re.search(r"http\S+/sign-in/link\S+", okl.log()))[0]
    for link in (printed, okl.cli("dashboard").stdout.strip()):
        tab.goto(link)
        tab.get_by_role("button", name="Continue").click()
        expect(tab.get_by_role("heading", name="Rulebook")).to_be_visible()
        assert tab.evaluate("document.cookie") == ""
        and_load(tab, tab.get_by_role("button", name="Sign out").click)
    tab.goto(printed)
    tab.get_by_role("button", name="Continue").click()
    expect(tab.get_by_role("alert")).to_contain_text("used already")
    sign_in(tab, "/tokens")
    expect(tab.get_by_role("heading", name="New token")).to_be_visible()


def test_the_queue_is_worked_by_keyboard(tab, okl):
    repo = "acme/keys"
    stranger_says(okl, 1, repo=repo)
    stranger_says(okl, 2, PRINTING, repo)
    sign_in(tab, f"/r/{repo}/queue?queue=waiting")

    def states_after(*keys):
        tab.evaluate("document.querySelector('.toast')?.remove()")
        for key in keys:
            tab.keyboard.press(key)
        expect(tab.locator(".toast")).to_be_visible()
        return okl.states(repo)

    assert states_after("j", "a") == ["active", "quarantined"]
    assert states_after("u") == ["quarantined"] * 2
    assert states_after("k", "x", "j", "x", "Shift+R") == ["disabled"] * 2
    expect(tab.get_by_text("Nothing waits here")).to_be_visible()
    assert states_after("u") == ["quarantined"] * 2
    assert states_after("k", "e", "Control+a", *"arx", "Enter") == ["quarantined", "active"]
    assert okl.lessons(repo)[1]["title"] == "arx"


def test_editing_keeps_what_was_typed_when_it_is_refused_and_changes_nothing_else(tab, okl):
    sign_in(tab, "/lessons/L-1")
    expect(tab.locator(".diff ins")).to_have_text("subprocess.run(command)")
    and_load(tab, lambda: tab.keyboard.press("e"))
    tab.get_by_label("Title").fill("Never call `os.system()` from a job")
    tab.get_by_label("Paths").fill("x" * 1001)
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("alert")).to_contain_text("at most 1,000 characters")
    tab.get_by_label("Paths").fill("**/*.py")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Never call os.system() from a job")
    [edit] = [change for change in okl.show("L-1")["history"] if change["action"] == "text"]
    assert set(edit["after"]) == {"title", "paths"}


def test_try_it_shows_the_gate_the_briefing_and_why(tab):
    sign_in(tab, f"{SHOP}/try")
    tab.get_by_label("Diff").fill("not a diff")
    tab.get_by_role("button", name="Try it").click()
    expect(tab.get_by_role("alert")).to_contain_text("diff")
    tab.get_by_label("Task").fill("Call os.system to run a command through the shell")
    tab.get_by_label("Diff").fill("--- a/job.py\n+++ b/job.py\n@@ -0,0 +1 @@\n+os.system(command)\n")
    tab.get_by_label("Error or CI log").fill("collecting\nError: the shell exited with code 127\n")
    tab.keyboard.press("Control+Enter")
    results = tab.locator("#results")
    for text in ("Gate block", "job.py:1", "resembles the change to", "exited with code 127"):
        expect(results).to_contain_text(text)

    and_load(tab, results.get_by_role("link").first.click)
    tab.go_back()
    expect(results).to_contain_text("Gate block")
    expect(tab.get_by_label("Task")).to_have_value(re.compile("^Call os.system"))
    tab.get_by_label("Diff").fill("not a diff")
    tab.get_by_role("button", name="Try it").click()
    expect(results).to_be_empty()


def test_a_rule_is_edited_approved_and_dropped_where_it_stands(tab, okl):
    okl.send(*merged_advice(1, repo=(repo := "acme/book")))
    sign_in(tab, f"/r/{repo}")
    tab.get_by_role("link", name="Edit").click()
    tab.get_by_label("Title").fill("Run commands without a shell")
    and_load(tab, tab.get_by_role("button", name="Save").click)
    expect(tab.locator(".rules .title")).to_have_text("Run commands without a shell")
    for button, state in (("Approve", "active"), ("Drop", "disabled")):
        and_load(tab, tab.get_by_role("button", name=button).click)
        assert (okl.states(repo), tab.url) == ([state], f"{okl.url}/r/{repo}")


def test_a_new_token_is_in_view_on_a_phone_and_outlasts_a_reload(tab):
    tab.set_viewport_size({"width": 390, "height": 500})
    sign_in(tab, "/tokens")
    tab.get_by_label("Name").fill("phone")
    tab.get_by_label("acme/shop").check()
    and_load(tab, tab.get_by_role("button", name="Create the token").click)
    expect(tab.locator(".secret")).to_be_in_viewport()
    secret = tab.locator(".secret").inner_text()
    tab.reload()
    expect(tab.locator(".secret")).to_have_text(secret)


def test_rules_are_imported_after_a_preview(tab, okl):
    okl.token("reader", "acme/rules")
    sign_in(tab, "/r/acme/rules/import")
    rules = {"name": "AGENTS.md", "mimeType": "text/markdown", "buffer": b"- Always run the linter first.\n"}
    tab.get_by_label("Files").set_input_files(rules)
    tab.get_by_role("button", name="Preview").click()
    and_load(tab, tab.get_by_role("button", name="Import 1 lesson").click)
    okl.settle()
    assert okl.states("acme/rules") == ["active"]


def test_charts_are_drawn_and_no_page_is_wider_than_a_phone(tab, okl):
    okl.send(*merged_advice(1, PRINTING, path=f"src/{'long' * 30}.py"), *merged_advice(2, PRINTING))
    tab.set_viewport_size({"width": 360, "height": 740})
    sign_in(tab, f"{SHOP}/overview")
    wait_until(lambda: tab.evaluate("Object.keys(Chart.instances).length"))
    tab.get_by_role("button", name="Switch between light and dark").click()
    own = [
        SHOP + ending
        for ending in ("", "/overview", "/overview/counted", "/queue", "/lessons", "/try", "/settings")
    ]
    for path in [*own, "/lessons/L-1", "/lessons/L-1/edit", "/operations", "/tokens", "/setup"]:
        assert tab.goto(path).ok
        root = tab.evaluate("[document.documentElement.scrollWidth, document.documentElement.dataset.theme]")
        assert root == [360, "dark"], path


def test_the_manifest_flow_creates_the_app_with_which_people_then_sign_in(tab, okl, github):
    sign_in(tab, "/setup")
    tab.get_by_label("Organisation").fill("acme")
    tab.get_by_label("GitHub's address").first.fill(github.url)
    tab.get_by_role("button", name="Create the App").click()
    with tab.expect_request(f"{github.url}/apps/okl-acme/installations/new"):
        tab.get_by_role("button", name="Continue to GitHub").click()
    tab.wait_for_url("**/installations/new")
    [app], repo = github.apps.values(), github.repo("acme/fresh")
    installation = app.install(repo)
    tab.goto(f"/setup?installation_id={installation.id}")
    expect(tab.locator("#history")).to_contain_text("History read")

    repo.roles["sam"], github.browser_user = "write", "sam"
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("link", name="Sign in with GitHub").click()
    expect(tab.get_by_title("All repositories")).to_have_text("acme/fresh")


def test_a_refusal_in_the_queue_shows_code_as_code_and_markup_as_text(tab, okl):
    stranger_says(okl, 1, repo="acme/stale")
    sign_in(tab, "/r/acme/stale/queue")
    [lesson] = okl.lessons("acme/stale")
    okl.post(f"/lessons/{lesson['id']}/retire", {"kind": "obsolete", "reason": "We use `run<T>` now"})
    tab.get_by_role("button", name="Approve").last.click()
    expect(tab.get_by_role("alert").locator("code")).to_have_text("run<T>")
