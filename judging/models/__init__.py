from judging.models.judges import Appointment, Judge, Trial
from judging.models.measurements import Measurement, SpeechAnalysis, TranscriberChoice
from judging.models.verdicts import Verdict

__all__ = ["Appointment", "Judge", "Measurement", "SpeechAnalysis", "TranscriberChoice", "Trial", "Verdict"]
