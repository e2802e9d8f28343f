name: churn
description: "Two classes: will a subscriber cancel next month?"
drafted_by: Assay's starter "churn" (model-written)
rows: 2000
predictors: 8
entity: subscriber
row: One subscriber on the first day of a month. No subscriber appears twice.
features:
  tenure: {description: Time since signing up, unit: months, distribution: lognormal, mean: 24, sd: 18, range: [1, 120], decimals: 0}
  contract: {description: Length of the current contract, categories: {monthly: 0.55, one year: 0.3, two years: 0.15}, correlated: {tenure: 0.4}}
  support_calls: {description: Calls to support in the last 90 days, unit: calls, distribution: lognormal, mean: 1.5, sd: 1.8, range: [0, 15], decimals: 0}
  monthly_fee: {description: The latest bill, unit: EUR, mean: 48, sd: 16, range: [10, 110], decimals: 2}
  active_days: {description: Days with any use last month, unit: days, mean: 17, sd: 7, range: [0, 30], decimals: 0, correlated: {monthly_fee: 0.25}}
  satisfaction: {description: Latest survey answer if there is one, unit: points, mean: 7, sd: 2, range: [0, 10], decimals: 0, missing: 0.2, correlated: {support_calls: -0.35}}
  payment: {description: How the bill is paid, categories: {card: 0.5, direct debit: 0.35, invoice: 0.15}}
  age: {description: Age of the account holder, unit: years, mean: 43, sd: 14, range: [18, 90], decimals: 0}
known_at_decision: The prediction is made on the first of the month. Every field comes from records up to the day before.
mechanism: New subscribers, those on monthly contracts and those who often call support are likelier to leave. High fees push, and regular use holds.
outcome:
  name: cancels
  classes: ["no", "yes"]
  rate: 0.2
  effects:
    - {linear: tenure, weight: -0.7}
    - {category: contract, weights: {monthly: 0.8, two years: -0.8}}
    - {threshold: support_calls, above: 2, weight: 1.2}
    - {linear: monthly_fee, weight: 0.5}
    - {linear: active_days, weight: -0.6}
assumptions:
  - Subscribers decide independently of one another.
  - Nothing changes with the season.
  - Survey answers are missing at random.
