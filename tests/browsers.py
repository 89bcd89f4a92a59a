"""The fixture `visit`, which opens a page in Chromium and in Firefox, on a laptop or a phone.

Both are the system's own builds. Playwright drives Firefox through WebDriver BiDi, which emulates
neither a finger nor reduced motion, so those are preferences of a Firefox of their own.
"""

import functools
import os
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

import pytest

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
COARSE, FINE_WITH_HOVER = 1, 6  # Firefox's codes for a pointer
# Firefox would fit letters to the pixels as the machine is set to, which changes their heights.
UNHINTED = """<fontconfig><include>/etc/fonts/fonts.conf</include><match target="font">
<edit name="hinting"><bool>false</bool></edit></match></fontconfig>"""


class Device(NamedTuple):
    width: int
    height: int
    density: float = 1
    touch: bool = False


LAPTOP = Device(1280, 790)
PHONE, SIDEWAYS = Device(390, 844, 3, True), Device(844, 390, 3, True)


def program_of(engine):
    if not (path := next(filter(None, map(shutil.which, PROGRAMS[engine])), None)):
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"Install {engine.capitalize()}.")
    return path


@pytest.fixture(scope="module", params=PROGRAMS)
def new_context(request, tmp_path_factory):
    """Gives a function that makes a fresh profile. Its `engine` names the browser."""
    from playwright.sync_api import sync_playwright

    path, downloads = program_of(request.param), tmp_path_factory.mktemp("downloads")
    (fonts := tmp_path_factory.mktemp("fonts") / "fonts.conf").write_text(UNHINTED, "ascii")

    @functools.cache
    def chromium():
        return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])

    @functools.cache
    def firefox(touch, still):
        pointer = COARSE if touch else FINE_WITH_HOVER
        preferences = {
            "ui.prefersReducedMotion": int(still),
            "ui.primaryPointerCapabilities": pointer,
            "ui.allPointerCapabilities": pointer,
            "ui.useOverlayScrollbars": 1,
            "dom.w3c_touch_events.enabled": int(touch),
        }
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            firefox_user_prefs=preferences,
            downloads_path=downloads,
            env=os.environ | {"FONTCONFIG_FILE": str(fonts)},
        )

    def make(device, still, offline):
        options = {
            "viewport": {"width": device.width, "height": device.height},
            "device_scale_factor": device.density,
            "has_touch": device.touch,
            "offline": offline,
        }
        if request.param == "firefox":
            return firefox(device.touch, still).new_context(**options)
        motion = "reduce" if still else "no-preference"
        return chromium().new_context(is_mobile=device.touch, reduced_motion=motion, **options)

    make.engine, make.downloads = request.param, downloads
    with sync_playwright() as playwright:
        yield make


@pytest.fixture(params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def device(request):
    return request.param


@pytest.fixture
def visit(new_context):
    """Opens a file with the network off, or the address of a server that the test has started.

    With `still`, the browser asks for reduced motion. No page may raise, complain, or ask for
    anything from elsewhere.
    """
    contexts, trouble = [], []

    def open_page(place, device=LAPTOP, still=True):
        is_file = isinstance(place, Path)
        address = place.as_uri() if is_file else place
        allowed = ("data:", "blob:", "about:", urljoin(address, "/"))
        contexts.append(new_context(device, still, offline=is_file))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(allowed) or trouble.append(r.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def tap(new_context):
    """`tap(locator)`. Playwright sends Firefox no touches, so there it is a click."""
    is_firefox = new_context.engine == "firefox"
    return lambda target, **options: (target.click if is_firefox else target.tap)(**options)


@pytest.fixture
def download(new_context, tmp_path):
    """`download(page, act)` gives the file that `act()` saves, under the name that it got."""

    def by_event(page, act):
        with page.expect_download() as saved:
            act()
        saved.value.save_as(path := tmp_path / saved.value.suggested_filename)
        return path

    def from_folder(page, act):
        """Firefox tells of no file that a script has made."""
        act()
        for _ in range(300):
            page.wait_for_timeout(100)
            files = list(new_context.downloads.iterdir())
            if len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size:
                return files[0].replace(tmp_path / files[0].name)
        pytest.fail("No file was saved.")

    return from_folder if new_context.engine == "firefox" else by_event
