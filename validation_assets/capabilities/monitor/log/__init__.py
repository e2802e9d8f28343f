"""From a production log of any size to one small summary a period."""
