"""Finds the column that names a repeated unit, such as a patient, when the case declares none."""
