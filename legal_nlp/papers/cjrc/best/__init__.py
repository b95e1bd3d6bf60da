"""What our strongest reader adds, none of which is in the paper."""
