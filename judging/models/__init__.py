from judging.models.judges import Appointment, Judge, Trial
from judging.models.measurements import Measurement, SpeechAnalysis, TranscriberChoice
from judging.models.verdicts import FlagDismissal, Verdict, Withdrawal

__all__ = [
    "Appointment",
    "FlagDismissal",
    "Judge",
    "Measurement",
    "SpeechAnalysis",
    "TranscriberChoice",
    "Trial",
    "Verdict",
    "Withdrawal",
]
