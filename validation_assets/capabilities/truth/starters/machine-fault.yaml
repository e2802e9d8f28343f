name: machine-fault
description: "Several classes: which fault, if any, will a pump develop?"
drafted_by: Assay's starter "machine-fault" (model-written)
rows: 2000
predictors: 8
entity: pump
row: One pump at its yearly inspection. No pump appears twice.
features:
  vibration: {description: Measured at the housing, unit: mm/s, distribution: lognormal, mean: 3, sd: 1.5, range: [0.3, 15], decimals: 2}
  temperature: {description: Of the motor under load, unit: °C, mean: 68, sd: 10, range: [30, 115], decimals: 1, correlated: {vibration: 0.3}}
  since_service: {description: Running time since the last service, unit: hours, distribution: uniform, range: [0, 8000], decimals: 0}
  load: {description: Share of the rated flow, unit: "%", mean: 72, sd: 14, range: [20, 110], decimals: 0, correlated: {temperature: 0.45}}
  cooling: {description: How the motor is cooled, categories: {air: 0.65, water: 0.35}}
  pressure: {description: At the outlet, unit: bar, mean: 6, sd: 1.2, range: [2, 11], decimals: 1, missing: 0.03}
  pump_age: {description: Time since installation, unit: years, distribution: lognormal, mean: 7, sd: 4, range: [0, 30], decimals: 0}
  site: {description: Where it stands, categories: [north, harbour, valley]}
known_at_decision: The prediction is made at the end of the inspection, from its readings and the service log.
mechanism: Vibration and a long time without service wear the bearing. A hot motor overheats, above all with air cooling or far from its usual load.
outcome:
  name: fault
  task: multiclass
  classes: {healthy: 0.7, bearing: 0.18, overheating: 0.12}
  effects:
    - {linear: vibration, weight: 1.3, favours: bearing}
    - {threshold: temperature, above: 78, weight: 2.2, favours: overheating}
    - {linear: since_service, weight: 0.7, favours: bearing}
    - {quadratic: load, weight: 0.5, favours: overheating}
    - {category: cooling, weights: {air: 0.7}, favours: overheating}
assumptions:
  - A pump develops at most one fault in the year.
  - Sensors have no drift.
