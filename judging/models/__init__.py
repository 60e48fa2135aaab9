from judging.models.judges import Appointment, Judge, Trial
from judging.models.verdicts import Verdict

__all__ = ["Appointment", "Judge", "Trial", "Verdict"]
