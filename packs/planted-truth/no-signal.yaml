description: The label is independent of every feature. Any skill is a leak.
data:
  generate:
    shape: table
    entity: customer
    rows: 6000
    features:
      region: {categories: [north, east, south, west]}
    irrelevant: 5
    outcome: {name: churned, rate: 0.4}
checks:
  - positive_rate
  - {check: score_near_best, below: 0.06, above: 0.06}
  - high_auc_implies_leakage_warning
