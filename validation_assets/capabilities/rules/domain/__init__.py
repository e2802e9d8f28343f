"""The domain file: variables, constraints, rules and their formulas."""
