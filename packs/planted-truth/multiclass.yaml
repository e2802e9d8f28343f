description: Three plans of unequal share, each with a driver of its own.
data:
  generate:
    shape: table
    entity: subscriber
    rows: 4000
    features:
      data_use: {unit: GB, range: [0, 60], decimals: 1}
      household: {range: [1, 7], mean: 3, sd: 1.5, decimals: 0}
      channel: {categories: [shop, web, phone]}
    irrelevant: 3
    outcome:
      name: plan
      task: multiclass
      classes: {basic: 0.5, family: 0.3, unlimited: 0.2}
      effects:
        - {linear: data_use, weight: 2, favours: unlimited}
        - {linear: household, weight: 1.8, favours: family}
        - {category: channel, weights: {shop: 1.5, web: -1.5}, favours: basic}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
