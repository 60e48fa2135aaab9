"""Evaluate spoken dialogue systems from Python, with no server and no database. docs/python.md has examples.

The rest of this package is what spans the apps: settings, URLs, the worker, the command line, the API and the demo.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "agreement",
    "assemble",
    "calibrate",
    "check",
    "compare",
    "drive",
    "evaluate",
    "measure",
    "preferences",
    "score",
    "verify",
]

if TYPE_CHECKING:
    from challenge.common.problems import InputError
    from humdial.library.agreement import agreement
    from humdial.library.assembly import assemble
    from humdial.library.calibration import calibrate
    from humdial.library.comparison import compare
    from humdial.library.driving import drive
    from humdial.library.evaluation import evaluate
    from humdial.library.leaderboard import score
    from humdial.library.measurement import measure
    from humdial.library.package_check import check
    from humdial.library.side_by_side import preferences
    from humdial.library.verification import verify
else:
    # Each is imported on first use, since some need SciPy or the speech detector. No submodule may take these names.
    _MODULES = {
        "InputError": "challenge.common.problems",
        "agreement": "humdial.library.agreement",
        "assemble": "humdial.library.assembly",
        "calibrate": "humdial.library.calibration",
        "check": "humdial.library.package_check",
        "compare": "humdial.library.comparison",
        "drive": "humdial.library.driving",
        "evaluate": "humdial.library.evaluation",
        "measure": "humdial.library.measurement",
        "preferences": "humdial.library.side_by_side",
        "score": "humdial.library.leaderboard",
        "verify": "humdial.library.verification",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *_MODULES])
