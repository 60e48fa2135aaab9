from hatch_build import compile_catalogues


def pytest_configure(config):
    """Tests never run on stale translations. Parallel workers start after the main process has compiled them."""
    if not hasattr(config, "workerinput"):
        compile_catalogues()
