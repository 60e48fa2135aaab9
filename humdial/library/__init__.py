"""The functions that `import humdial` gives, and their results. Nothing here imports Django."""
