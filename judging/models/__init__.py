from judging.models.judges import Appointment, Judge, Trial
from judging.models.measurements import Measurement, SpeechAnalysis, TranscriberChoice
from judging.models.verdicts import FlagDismissal, PairVerdict, Verdict, Withdrawal

__all__ = [
    "Appointment",
    "FlagDismissal",
    "Judge",
    "Measurement",
    "PairVerdict",
    "SpeechAnalysis",
    "TranscriberChoice",
    "Trial",
    "Verdict",
    "Withdrawal",
]
