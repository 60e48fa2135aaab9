"""The judge audit's mathematics. Plain values in, plain values out."""

from scoring.maths.calibration.clips import AuditRow
from scoring.maths.calibration.groups import EPSILONS, LEAST_CLIPS, SKILLED_RATERS, Calibration, Conclusion, calibrate

__all__ = ["EPSILONS", "LEAST_CLIPS", "SKILLED_RATERS", "AuditRow", "Calibration", "Conclusion", "calibrate"]
