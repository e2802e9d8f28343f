assets:
  assert: {group: conclude}
  bootstrap: {group: conclude}
  contrast: {group: conclude}
  data: {group: prepare}
  fit/boosted: {group: cells}
  fit/dummy: {group: cells}
  fit/lightgbm: {group: cells}
  fit/linear: {group: cells}
  fit/scorecard: {group: cells}
  fit/stand__in: {group: cells}
  predict: {group: cells}
  report: {group: conclude}
  screen: {group: prepare}
  split: {group: prepare}
jobs:
  cells: {}
  conclude: {}
  nightly: {}
  prepare: {}
  validate_version: {}
schedules:
  nightly_schedule: {job: nightly}
