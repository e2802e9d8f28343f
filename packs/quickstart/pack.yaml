description: A first look at Assay, in four small cases.
defaults:
  split: {cv: 3x1}
