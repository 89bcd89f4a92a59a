"""Makes the picture of a live page in docs/images/, from the scene in docs/browser.md."""

import io
import re
import shutil
import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from newtonia.view.output.encoders import indexed
from newtonia.web.publishing.serving import address_of, server_for
from newtonia.web.publishing.site import publish

DOCS = Path(__file__).parent


def main(folder):
    code = re.search(r"```python\n(.*?)```", (DOCS / "browser.md").read_text("utf-8"), re.DOTALL)[1]
    (folder / "slide.py").write_text(code, "utf-8")
    publish([str(folder / "slide.py")], folder / "site")
    with server_for(folder / "site", 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 620})
        page.goto(address_of(server) + "slide.html")
        page.wait_for_selector("canvas[aria-busy=false]", timeout=120_000)
        page.click("#switch")
        page.wait_for_timeout(2000)
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    indexed(picture).save(DOCS / "images/live.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
