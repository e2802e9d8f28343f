"""Whether protected groups are treated alike."""
