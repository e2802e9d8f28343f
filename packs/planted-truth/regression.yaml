description: House prices. The drivers must be found, and the predictions must not be biased.
data:
  generate:
    shape: table
    entity: house
    rows: 4000
    features:
      area: {unit: m², range: [30, 260], mean: 110, sd: 35, decimals: 0}
      age: {unit: years, distribution: uniform, range: [0, 100], decimals: 0}
      district: {categories: [centre, suburb, country]}
      rooms: {range: [1, 8], mean: 4, sd: 1.3, decimals: 0, correlated: {area: 0.7}}
    irrelevant: 3
    outcome:
      name: price
      task: regression
      unit: EUR
      mean: 400000
      scale: 40000
      decimals: 0
      effects:
        - {linear: area, weight: 1.5}
        - {quadratic: age, weight: 1.2}
        - {category: district, weights: {centre: 1.2, country: -1}}
checks:
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
  - predictions_unbiased
