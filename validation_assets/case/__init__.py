"""The case, which joins the sections of all capabilities, and the packs that hold cases."""
