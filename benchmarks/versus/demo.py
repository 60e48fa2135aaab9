"""The demo's first start: until a browser gets a page, and until the samples are whole."""

import time
from pathlib import Path

import httpx
import psutil

from benchmarks.installation import Server, free_port, kill_tree, wait_for
from benchmarks.versus.workload import Figures, Workload


def first_start(workload: Workload, tree: Path) -> Figures:
    port = free_port()
    figures: Figures = {}
    with workload.installation(tree) as installation, httpx.Client(trust_env=False, timeout=600) as browser:
        began, server = time.perf_counter(), installation.start("demo", "--port", port)

        def note(name: str) -> None:
            figures[name] = 1000 * sum(psutil.Process(server.process.pid).cpu_times()[:2])
            figures[f"{name}, ms on the clock"] = 1000 * (time.perf_counter() - began)

        try:
            wait_for(lambda: _gives_page(browser, server, port), 600, "a page")
            note("the first page")
            wait_for(lambda: "Serving at" in server.output, 600, "the samples")
            note("every sample")
        finally:
            kill_tree(server.process)
    return figures


def _gives_page(browser: httpx.Client, server: Server, port: int) -> bool:
    if server.process.poll() is not None:
        raise RuntimeError(f"humdial demo ended:\n{server.output}")
    try:
        return browser.get(f"http://127.0.0.1:{port}/", follow_redirects=True).is_success
    except httpx.ConnectError:
        return False
