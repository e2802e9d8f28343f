description: >-
  Synthetic data whose truth is known by construction, with properties that any correct pipeline must show.
  Point it at your own with --prepare and --backend.
defaults:
  backends: [lightgbm]
  split: {cv: 3x1}
