"""One module for each page, or few pages, with the routes that lead to it."""
