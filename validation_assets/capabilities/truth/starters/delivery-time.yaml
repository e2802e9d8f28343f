name: delivery-time
description: "A number: how many minutes will an order take to arrive?"
drafted_by: Assay's starter "delivery-time" (model-written)
rows: 2000
predictors: 8
entity: order
row: One order of food, at the moment when it is placed.
features:
  distance: {description: By road from the kitchen, unit: km, distribution: lognormal, mean: 3.5, sd: 2, range: [0.3, 15], decimals: 1}
  open_orders: {description: Orders waiting in the kitchen, unit: orders, distribution: lognormal, mean: 6, sd: 4, range: [0, 30], decimals: 0}
  traffic: {description: Congestion index of the district, unit: points, mean: 45, sd: 20, range: [0, 100], decimals: 0, correlated: {open_orders: 0.3}}
  weather: {description: At the time of the order, categories: {dry: 0.72, rain: 0.24, snow: 0.04}}
  items: {description: Dishes in the order, unit: dishes, distribution: lognormal, mean: 3, sd: 1.6, range: [1, 14], decimals: 0}
  basket: {description: Value of the order, unit: EUR, distribution: lognormal, mean: 32, sd: 16, range: [6, 160], decimals: 2, correlated: {items: 0.75}}
  free_couriers: {description: Idle couriers nearby, unit: couriers, mean: 4, sd: 2.5, range: [0, 15], decimals: 0, missing: 0.05}
  channel: {description: Where the order was placed, categories: {app: 0.7, web: 0.22, phone: 0.08}}
known_at_decision: The estimate is shown at checkout. No courier has been assigned yet, so nothing about the ride is known.
mechanism: Time grows with distance and with the kitchen's queue. Traffic costs more on long rides, and bad weather slows everyone.
outcome:
  name: minutes
  task: regression
  unit: minutes
  mean: 36
  scale: 5
  decimals: 1
  noise: 0.8
  effects:
    - {linear: distance, weight: 1.2}
    - {linear: open_orders, weight: 0.8}
    - {interaction: [distance, traffic], weight: 0.4}
    - {category: weather, weights: {rain: 0.6, snow: 1.8}}
    - {linear: items, weight: 0.3}
assumptions:
  - Orders do not delay one another beyond the queue that is recorded.
  - Every order is delivered.
