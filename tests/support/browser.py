"""Real Chromium, driven through chromedriver's WebDriver protocol on loopback."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import urllib.request

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars --no-proxy-server"
)
TAB, ENTER, ESCAPE, DOWN = "\ue004", "\ue007", "\ue00c", "\ue015"


def programs():
    """The browser and its driver, or None if either is missing."""
    found = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    return found if all(found) else None


class Browser:
    def __init__(self, folder):
        chromium, chromedriver = programs()
        self.driver = subprocess.Popen(
            [chromedriver, "--port=0"],
            env={"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.chromium = chromium
        self.flags = [*FLAGS.split(), f"--user-data-dir={folder}/profile", "--host-resolver-rules=MAP * ~NOTFOUND"]
        self.flags += ["--no-sandbox"] if os.geteuid() == 0 else []

    def __enter__(self):
        try:
            port = next(
                found[1] for line in self.driver.stdout if (found := re.search(r"successfully on port (\d+)", line))
            )
            self.address = f"http://127.0.0.1:{port}/session"
            wanted = {
                "goog:chromeOptions": {"binary": self.chromium, "args": self.flags},
                "goog:loggingPrefs": {"browser": "ALL"},
            }
            self.address += "/" + self.post("", capabilities={"alwaysMatch": wanted})["sessionId"]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        os.killpg(self.driver.pid, signal.SIGKILL)
        self.driver.communicate()

    def post(self, path, **body):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.address + path, json.dumps(body).encode(), timeout=120) as answer:
            return json.load(answer)["value"]

    def devtools(self, command, **params):
        return self.post("/goog/cdp/execute", cmd=command, params=params)

    def open(self, url, width=1280, height=900, scheme="light", scale=1):
        self.post("/url", url="about:blank")
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.post("/url", url=url)

    def value(self, expression, *args):
        return self.post("/execute/sync", script=f"return {expression}", args=args)

    def visible(self, selector):
        """The text of each element that a reader can see."""
        found = "[...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
        return self.value(f"{found}.map(each => each.textContent.trim())", selector)

    def click(self, selector):
        (element,) = self.post("/element", using="css selector", value=selector).values()
        self.post(f"/element/{element}/click")

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def settle(self):
        """Wait for the frames in which the page finds its place."""
        frames = "(function next(left, done) { left ? requestAnimationFrame(() => next(left - 1, done)) : done() })"
        self.post("/execute/async", script=f"{frames}(6, arguments[0])", args=[])

    def back(self):
        self.post("/back")
        self.settle()

    def complaints(self):
        """Script errors, and whatever the page's policy had to block, since the last call."""
        return [entry["message"] for entry in self.post("/se/log", type="browser")]

    def screenshot(self):
        return base64.b64decode(self.devtools("Page.captureScreenshot")["data"])
