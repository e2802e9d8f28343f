description: A first look at Assay, in three small cases.
defaults:
  split: {cv: 3x1}
