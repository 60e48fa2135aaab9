"""What pages need to inspect each full-duplex decision: records, timelines and overrulings."""
