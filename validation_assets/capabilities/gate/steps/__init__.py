"""What `assay gate` does to a repository. It records observations; checks draw the conclusions."""
