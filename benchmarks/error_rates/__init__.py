"""How often the swap's verdict is wrong, in simulations whose truth is known."""
