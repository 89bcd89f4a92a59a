"""Live pages in Chromium: the first visit, and whether each scene keeps real time at 30 frames.

    python benchmarks/browser.py [SCENE ...]

Chromium's own throttle leaves a worker alone. So for a slow machine, all its processes are stopped
for three parts of the time in four.
"""

import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from harness import Report, seconds
from newtonia.web.publishing.serving import address_of, server_for
from newtonia.web.publishing.site import publish

WATCHED, SLICE = 1.5, 0.002  # seconds
LAPTOP = {"width": 1280, "height": 790}


@contextmanager
def throttled(times):
    processes = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name()]
    done = threading.Event()

    def throttle():
        while not done.is_set():
            for act, slices in ((psutil.Process.suspend, times - 1), (psutil.Process.resume, 1)):
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        act(process)
                time.sleep(slices * SLICE)

    thread = threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def visit(page, address):
    """The seconds until the first frame."""
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_selector("canvas[aria-busy=false]", timeout=120_000)
    return time.perf_counter() - start


def pace(page):
    """Frames a second, and the share of its proper speed at which the scene's clock runs."""

    def look():
        shown = page.locator("canvas").evaluate("c => ({...c.dataset, at: performance.now()})")
        return {name: float(value) for name, value in shown.items()}

    page.press("canvas", "r")
    page.wait_for_timeout(300)
    first = look()
    page.wait_for_timeout(1000 * WATCHED)
    last = look()
    span = (last["at"] - first["at"]) / 1000
    frames = (last["frames"] - first["frames"]) / span
    return frames, (last["time"] - first["time"]) / (span * last["speed"])


def report_pace(report, work, paces, share):
    slow = [name for name, (frames, speed) in paces.items() if frames < 30 or speed < 0.95]
    kept = len(paces) - len(slow)
    if paces:
        ours = f"{kept} of {len(paces)}"
        report.add(work, ours, "not: " + ", ".join(slow), kept / len(paces), at_least=share)


def main(folder):
    pages = list(publish(sys.argv[1:], folder / "site"))
    report, demos, lessons = Report("Live pages"), {}, {}
    with server_for(folder / "site", 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch_persistent_context(
            folder / "profile", executable_path=shutil.which("chromium"), viewport=LAPTOP
        )
        waits = []
        for name in pages:
            waits.append(visit(page := browser.new_page(), address_of(server) + name))
            if name.startswith("lesson"):
                with throttled(4):
                    found = lessons[name] = pace(page)
            else:
                found = demos[name] = pace(page)
            print(f"{name}: {found[0]:.0f} frames a second, at {found[1]:.2f} of real time")
            page.close()
    size = max(path.stat().st_size for path in (folder / "site").rglob("*.bin")) / 1e6
    report.add("The first visit loads", f"{size:.1f} MB", "15 MB", size / 15, at_most=1)
    report.add("It moves after", seconds(waits[0]), "6 s", waits[0] / 6, at_most=1)
    report_pace(report, "Demos in real time", demos, 0.9)
    report_pace(report, "Lessons in real time, throttled", lessons, 1)
    report.show()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
