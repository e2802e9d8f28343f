description: One row a customer, with linear, quadratic, threshold and category effects, gaps and a correlated decoy.
data:
  generate:
    shape: table
    entity: customer
    rows: 5000
    features:
      tenure: {unit: months, distribution: uniform, range: [1, 72], decimals: 0}
      age: {unit: years, range: [18, 90], mean: 45, sd: 14, decimals: 0, missing: 0.05}
      monthly_fee: {unit: EUR, distribution: lognormal, mean: 50, sd: 20, decimals: 2}
      contract: {categories: {monthly: 5, annual: 3, biennial: 2}}
      loyalty_points: {distribution: lognormal, mean: 900, sd: 600, decimals: 0, correlated: {tenure: 0.6}}
      region: {categories: [north, east, south, west], missing: 0.1}
    irrelevant: 3
    outcome:
      name: churned
      rate: 0.3
      effects:
        - {linear: tenure, weight: -1}
        - {quadratic: age, weight: 1}
        - {threshold: monthly_fee, above: 50, weight: 2}
        - {category: contract, weights: {monthly: 1, biennial: -1.2}}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
  - high_auc_implies_leakage_warning
  - {check: known_answer, of: rows, equals: 5000}
