from driving.models.drives import Drive
from driving.models.systems import LiveSystem

__all__ = ["Drive", "LiveSystem"]
