import os
import re
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from viewer import ROOT, SENTENCE

CLIENT = ROOT / "clients" / "js"
DEBIANS_D3 = "/usr/share/nodejs/d3/dist/d3.min.js"


def node(*arguments, **options):
    done = subprocess.run(["node", *arguments], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_module_in_node(daemon):
    node("--test", Path(__file__).with_name("client.test.mjs"), env=os.environ | {"DAEMON_URL": daemon.url})


def test_the_readmes_example_with_the_package_installed(daemon, tmp_path):
    shutil.copytree(CLIENT, tmp_path / "node_modules" / "searchlight-client")
    (example,) = re.findall(r"```js\n(.*?)```", (CLIENT / "README.md").read_text(), re.DOTALL)
    (tmp_path / "example.mjs").write_text(example.replace("http://127.0.0.1:8080", daemon.url))
    printed = node("example.mjs", cwd=tmp_path)
    assert printed.startswith(daemon.post("translate", text=SENTENCE, target_lang="fr")["translation"])
    assert "▁rouge [" in printed


def test_the_d3_page_reads_a_stream_from_another_origin(new_viewer, daemon, serve):
    viewer = new_viewer(serve(partial(SimpleHTTPRequestHandler, directory=CLIENT)))
    viewer.page.route("https://cdn.jsdelivr.net/**", lambda route: route.fulfill(path=DEBIANS_D3))
    viewer.page.goto(f"{viewer.url}/heatmap.html?daemon={daemon.url}")
    viewer.page.wait_for_selector("svg")
    reply = daemon.post("translate", text=SENTENCE, target_lang="fr")
    assert viewer.sent("translate")[-1]["stream"] is True
    assert viewer.texts("p") == [reply["translation"] + " "]
    cells = viewer.page.evaluate("d3.selectAll('rect').data()")
    assert cells == [weight for row in reply["sentences"][0]["alignment"]["word_matrix"] for weight in row]
