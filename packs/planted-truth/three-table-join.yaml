description: Customers, orders and tickets, with a lookup of stores. Joining both event tables at once would fan out.
data:
  generate:
    shape: events
    entity: customer
    rows: 4500
    irrelevant: 2
    events:
      orders:
        per_month: 1.5
        windows: [90]
        amount: {unit: EUR, distribution: lognormal, mean: 60, sd: 60, decimals: 2}
      tickets: {per_month: 1, windows: [30]}
    lookups:
      store:
        rows: 120
        features:
          distance: {unit: km, distribution: uniform, range: [0, 40], decimals: 1}
    label_from: orders
    outcome:
      name: reordered
      rate: 0.35
      effects:
        - {linear: orders_amount_sum_90d, weight: 1.6}
        - {linear: tickets_count_30d, weight: -1.3}
        - {linear: distance, weight: -1.1}
checks:
  - positive_rate
  - exact_windows
  - {check: planted_feature_in_top_k_importance, k: 5}
  - noise_not_in_top_importance
  - score_near_best
