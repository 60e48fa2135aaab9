from authoring.models.scripts import Line, Script, Split

__all__ = ["Line", "Script", "Split"]
