"""Takes docs/images/viewer.png from the built daemon."""

import io
import shutil

from PIL import Image
from playwright.sync_api import sync_playwright
from viewer import LSTM, ROOT, Daemon, Viewer

WIDTH = 1180

with Daemon([LSTM]) as daemon, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.4)
    Viewer(page, daemon.url).open("highlighter", text="The red car is near the blue house.")
    main = page.locator("main").bounding_box()
    clip = {"x": 0, "y": 0, "width": 2 * main["x"] + main["width"], "height": main["y"] + main["height"] + 20}
    shot = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
    small = shot.quantize(256, method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "images" / "viewer.png", optimize=True)
