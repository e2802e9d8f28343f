description: >-
  Synthetic data whose truth is known by construction, with properties that any correct pipeline must show.
  Point it at your own with --prepare and --backend.
defaults:
  backends: [lightgbm]
  split: {cv: 3x1}
  out_of_scope:
    - The data is synthetic. A pass says nothing of a model's quality on real data, or of faults that only real files bring out.
