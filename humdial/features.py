"""Finds the modules by which features plug in, so that adding a feature touches no shared file."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

APPS = ("challenge", "annotation", "judging", "scoring", "humdial")


def feature_modules(name: str) -> list[ModuleType]:
    """Every module of that name in a package below one of the apps."""
    root = Path(__file__).parent.parent
    paths = [path for app in APPS for path in sorted((root / app).glob(f"*/**/{name}.py"))]
    return [import_module(".".join(path.relative_to(root).with_suffix("").parts)) for path in paths]
