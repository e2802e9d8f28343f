"""A language model that predicts a table's rows through an endpoint."""
