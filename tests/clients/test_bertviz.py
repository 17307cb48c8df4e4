"""The real BertViz draws our arrays in Chromium. Debian's copies answer for the scripts on its CDN."""

import shutil

import numpy as np
import pytest
from harness import ADDITIVE, CAR
from playwright.sync_api import sync_playwright
from searchlight_client import ALL_WEIGHTS

SCRIPTS = {
    "require.min.js": "/usr/share/javascript/requirejs/require.min.js",
    "d3.min.js": "/usr/share/nodejs/d3/dist/d3.min.js",
    "jquery.min.js": "/usr/share/javascript/jquery/jquery.min.js",
}
OPACITIES = "lines => lines.map(line => Number(line.getAttribute('stroke-opacity')))"


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium")
    assert path, "install the packages in scripts/packages/browser.apt"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def show(chromium):
    import bertviz

    page, errors = chromium.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda note: note.type == "error" and errors.append(note.text))
    page.route("**/*", lambda route: route.fulfill(path=SCRIPTS[route.request.url.rsplit("/", 1)[1]]))

    def render(view, trace):
        page.set_content(getattr(bertviz, view)(**trace.to_bertviz(), html_action="return").data)
        page.wait_for_selector("svg line", state="attached")
        return page

    yield render
    page.close()
    assert errors == []


def kinds(trace):
    """BertViz's name for each kind, with its array and the labels of its rows and columns."""
    source, inputs = trace.source.tokens, [step.input for step in trace.steps]
    return [
        ("Cross", trace.weights, inputs, source),
        ("Decoder", trace.decoder_weights, inputs, inputs),
        ("Encoder", trace.encoder_weights, source, source),
    ]


def pretty(tokens):
    return [token.replace("▁", " ") for token in tokens]


def test_head_view(client, show):
    trace = client.attention(CAR, target_lang="fr", include=ALL_WEIGHTS)
    page = show("head_view", trace)
    page.select_option("#layer", "1")
    for name, weights, rows, columns in kinds(trace):
        page.select_option("#filter", label=name)
        assert page.locator("#left text").all_text_contents() == pretty(rows)
        assert page.locator("#right text").all_text_contents() == pretty(columns)
        drawn = page.eval_on_selector_all("#attention line", OPACITIES)
        np.testing.assert_allclose(drawn, weights[1].ravel() / len(trace.heads), atol=1e-6)


def test_model_view(client, show):
    trace = client.attention(CAR, target_lang="fr", include=ALL_WEIGHTS)
    page = show("model_view", trace)
    for name, weights, _, _ in kinds(trace):
        page.select_option("#filter", label=name)
        assert page.locator(".attn_background").count() == 8
        np.testing.assert_allclose(
            page.eval_on_selector_all("svg line", OPACITIES), weights.ravel(), atol=1e-6
        )


def test_a_recurrent_model_whose_tokens_look_like_markup(client, show):
    trace = client.attention(CAR, model=ADDITIVE, max_tokens=5)
    trace.source.tokens[0] = "</script><b>"
    page = show("head_view", trace)
    assert page.locator("#right text").first.text_content().replace("\u2060", "") == "</script><b>"
    np.testing.assert_allclose(
        page.eval_on_selector_all("#attention line", OPACITIES), trace.weights.ravel(), atol=1e-6
    )
