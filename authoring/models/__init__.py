from authoring.models.actors import Actor, Casting
from authoring.models.assemblies import Assembly, EmotionCheck
from authoring.models.plans import Plan
from authoring.models.scripts import Line, Script, Split
from authoring.models.takes import Take

__all__ = ["Actor", "Assembly", "Casting", "EmotionCheck", "Line", "Plan", "Script", "Split", "Take"]
