description: Members who cancel call support eight times as often after the cutoff. Those calls must stay unused.
data:
  generate:
    shape: events
    entity: member
    rows: 4000
    features:
      visits: {range: [0, 20], decimals: 0}
    irrelevant: 2
    events:
      calls: {per_month: 1, windows: [30], after_cutoff: 8}
      cancellations: {per_month: 0.05, windows: [90]}
    label_from: cancellations
    outcome:
      name: cancelled
      rate: 0.3
      effects:
        - {linear: calls_count_30d, weight: 1.1}
        - {linear: visits, weight: -1.1}
checks:
  - positive_rate
  - exact_windows
  - {check: planted_feature_in_top_k_importance, k: 3}
  - noise_not_in_top_importance
  - score_near_best
  - high_auc_implies_leakage_warning
