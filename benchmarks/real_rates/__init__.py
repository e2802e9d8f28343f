"""How often the swap passes a candidate at its limit, with public tables as populations."""
