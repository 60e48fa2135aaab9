"""Mathematics on plain values. Nothing here imports Django."""
