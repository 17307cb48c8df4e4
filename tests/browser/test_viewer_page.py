import io
from http.server import BaseHTTPRequestHandler
from xml.etree import ElementTree

import pytest
from PIL import Image
from viewer import FIXED, LSTM, SENTENCE, TOY_MARIAN

TABS = ["Translate", "Review", "Highlighter", "Why", "Heads", "Query and keys"]


def each_tab(viewer):
    for tab in TABS:
        viewer.page.get_by_role("link", name=tab).click()
        viewer.page.wait_for_selector(f"nav [aria-current]:text-is('{tab}')")
        viewer.settle()
        assert viewer.page.locator("#problem").is_hidden(), viewer.texts("#problem")
        yield tab


def test_every_view_fits_a_phone_and_asks_only_the_daemon(phone, daemon):
    for tab in each_tab(phone.open()):
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 360, tab
    assert all(request.url.startswith((daemon.url, "data:")) for request in phone.requests)


@pytest.mark.parametrize("models", [[LSTM, FIXED], [TOY_MARIAN], [FIXED]], ids=["bundled", "other", "fixed"])
def test_it_opens_with_whatever_is_loaded(new_viewer, new_daemon, models):
    daemon = new_daemon(models)
    viewer = new_viewer(daemon.url).open()
    for tab in each_tab(viewer):
        explains = models == [FIXED] and tab in ("Review", "Highlighter", "Why", "Heads")
        assert viewer.page.locator(".empty" if explains else ".picture svg, .verdict").first.is_visible(), tab


def test_it_asks_for_the_key_and_shows_a_refusals_detail(new_viewer, new_daemon):
    daemon = new_daemon([LSTM], "--max-sentences", "2", env={"SEARCHLIGHT_API_KEY": "open-sesame"})
    viewer = new_viewer(daemon.url).open()
    for key, remark in (("wrong", ""), ("open-sesame", "That key was refused.")):
        assert viewer.texts("#key-detail") == [remark]
        viewer.page.locator("#key input").fill(key)
        viewer.press("Continue")
    viewer.expect_refusals(401)
    assert viewer.page.locator(".alignment svg").is_visible()
    assert "sesame" not in viewer.link()

    text = "I am here. You are there. We are late."
    daemon.client.headers["Authorization"] = "Bearer open-sesame"
    viewer.type(text)
    assert viewer.texts("#problem") == [daemon.refusal(413, "translate", text=text)]
    viewer.expect_refusals(413)


def test_text_is_never_markup(viewer, daemon):
    policy = daemon.client.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for view in ("translate", "highlighter", "heads"):
        viewer.open(view, text="The <b>red</b> car <img src=x> is here.", model=LSTM)
        assert viewer.page.locator("main b, main img").count() == 0
        assert "<" in "".join(viewer.texts("main svg text"))


def test_a_mistyped_address_falls_back_to_the_defaults(viewer):
    viewer.open("highlighter", model="gone", step="x", head="9.9", steers="{", pieces="7")
    assert viewer.texts(".word.picked") == ["rouge"]
    viewer.open("query", query="[1]", width="-3", dial="null")
    assert viewer.texts(".plane-choices .chip[aria-pressed=true]") == ["The verb reads its subject"]


def test_pictures_are_saved_in_the_chosen_theme(viewer):
    def saved(kind):
        with viewer.page.expect_download() as download:
            viewer.page.locator(".alignment").first.get_by_label(f"Save as {kind}").click()
        return download.value.path().read_bytes()

    viewer.open()
    labels = [text.text for text in ElementTree.fromstring(saved("SVG")).iterfind(".//{*}text")]
    assert {"red", "rouge"} <= set(labels)
    light = Image.open(io.BytesIO(saved("PNG"))).convert("L")
    viewer.press("Switch between light and dark")
    dark = Image.open(io.BytesIO(saved("PNG"))).convert("L")
    assert (light.getpixel((0, 0)), dark.getpixel((0, 0)) < 50) == (255, True)
    assert light.getextrema()[0] < 80 and dark.getextrema()[1] > 200


def test_it_works_under_a_proxys_path_prefix(new_viewer, daemon, serve):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/tools/light/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.removeprefix("/tools/light")
            reply = daemon.client.request(self.command, path, content=body, headers=dict(self.headers))
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["content-type"])
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_GET

    viewer = new_viewer(f"{serve(Proxy)}/tools/light").open()
    expected = daemon.post("translate", text=SENTENCE, target_lang="fr")["translation"]
    assert viewer.texts(".output:visible") == [expected]


def test_a_link_for_a_model_that_is_not_loaded_leaves_its_steering_behind(viewer):
    viewer.open("heads", model="gone", off='["cross.11.15"]')
    assert viewer.page.locator("#problem").is_hidden()
    assert viewer.texts(".outcome h2") == ["All heads on"]
    viewer.open("highlighter", model="gone", prefix="[70, 71]", step=0)
    assert viewer.page.locator(".word.picked").is_visible()
    assert not any("prefix_ids" in request for request in viewer.sent("attention"))


def test_it_works_where_storage_is_blocked(new_viewer, new_daemon):
    daemon = new_daemon([LSTM], env={"SEARCHLIGHT_API_KEY": "open-sesame"})
    viewer = new_viewer(daemon.url)
    # What a browser does when it is set to block all cookies.
    viewer.page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage',"
        " { get() { throw new DOMException('Access is denied.', 'SecurityError'); } })"
    )
    viewer.open().page.locator("#key input").fill("open-sesame")
    viewer.press("Continue")
    viewer.expect_refusals(401)
    viewer.press("Switch between light and dark")
    assert viewer.page.locator("[data-theme=dark] .alignment svg").is_visible()
