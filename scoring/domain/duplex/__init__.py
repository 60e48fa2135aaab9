"""What opens each full-duplex decision to inspection: records, timelines and overrulings."""
