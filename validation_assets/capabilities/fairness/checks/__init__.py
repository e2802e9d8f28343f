"""The checks of the family `fairness`."""
