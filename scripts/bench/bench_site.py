"""The decision page: searching 3,000 decisions in Chromium, and building it from Markdown that is hard to parse."""

from __future__ import annotations

import importlib
import statistics
from collections.abc import Callable, Iterator

from bench_log import fill
from measure import ROOT, Figure, Machine

QUESTIONS = ("e", "cache", "why didn't we cache the session tokens in the billing queue?", "为什么用页面模板", "")
ROUNDS = 5
# From the input event until the results are laid out.
TIMED_SEARCH = """(() => {
  const input = document.forms[0].words;
  const start = performance.now();
  input.value = arguments[0];
  input.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.getBoundingClientRect();
  return performance.now() - start;
})()"""


def search_figures(machine: Machine) -> Iterator[Figure]:
    support = importlib.import_module("browser")  # Machine has put the tests' helpers on the path.
    if not support.programs():
        print("The page's search was not measured: install chromium and chromedriver")
        return
    fill(machine.project, 3000)
    page = machine.project / machine.parley("build-site").splitlines()[0]
    times: dict[str, list[float]] = {question: [] for question in QUESTIONS}
    with support.Browser(machine.home) as browser:
        browser.open(page.as_uri())
        for question in QUESTIONS * ROUNDS:
            browser.settle()
            times[question].append(browser.value(TIMED_SEARCH, question))
    clearing = statistics.median(times.pop(""))
    yield Figure("The page, 3,000 decisions: slowest search", max(map(statistics.median, times.values())), 100, "ms")
    yield Figure("The page, 3,000 decisions: clearing the search", clearing, 250, "ms")


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    yield from search_figures(new_machine())
    machine = new_machine()
    machine.parley("record-decision", "Paste", "--from", "-", stdin="## Decision\n" + "*a _b " * 16_000)
    peak = machine.peak_megabytes([ROOT / "bin/parley", "build-site"])
    yield Figure("build-site's memory, 100 KB of unclosed emphasis", peak, 100, "MB")
