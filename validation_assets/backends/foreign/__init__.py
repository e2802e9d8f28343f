"""Models that were trained elsewhere: reading them, and matching their columns and classes to a table's."""
