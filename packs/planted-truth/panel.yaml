description: Six monthly snapshots of each subscriber, tested forward in time.
data:
  generate:
    shape: panel
    entity: subscriber
    rows: 1200
    snapshots: 6
    forward: true
    features:
      usage: {unit: hours, range: [0, 80], decimals: 1}
      late_payments: {range: [0, 8], mean: 2, sd: 2, decimals: 0}
      survey_score: {range: [0, 10], decimals: 1, missing: 0.3}
    irrelevant: 2
    outcome:
      name: downgraded
      rate: 0.3
      effects:
        - {linear: usage, weight: -1.4}
        - {linear: late_payments, weight: 1.2}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
  - {check: known_answer, of: rows, equals: 7200}
