import os

import pytest

from browser import Browser, programs


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not programs():
        assert not os.environ.get("CI"), "CI must have chromium and chromedriver"
        pytest.skip("install chromium and chromedriver to test the page")
    with Browser(tmp_path_factory.mktemp("browser")) as started:
        yield started
