description: Customers and their orders. The label is an order in the 30 days from each customer's own cutoff.
data:
  generate:
    shape: events
    entity: customer
    rows: 4000
    features:
      tenure: {unit: months, distribution: uniform, range: [1, 72], decimals: 0}
    irrelevant: 2
    events:
      orders: {per_month: 1.5, amount: {unit: EUR, distribution: lognormal, mean: 60, sd: 40, decimals: 2}}
    label_from: orders
    outcome:
      name: reordered
      rate: 0.35
      effects:
        - {linear: orders_count_30d, weight: 1.6}
        - {linear: tenure, weight: 1.1}
checks:
  - positive_rate
  - exact_windows
  - {check: planted_feature_in_top_k_importance, k: 3}
  - noise_not_in_top_importance
  - score_near_best
