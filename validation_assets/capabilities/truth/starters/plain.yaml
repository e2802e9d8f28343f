name: plain
description: Neutral fields, to rename and shape for any task.
drafted_by: Assay's starter "plain" (model-written)
rows: 2000
predictors: 8
row: One independent example.
features: {field_1: {}, field_2: {}, field_3: {}, field_4: {}, field_5: {}, field_6: {}, field_7: {}, field_8: {}}
known_at_decision: Every field is known before the outcome.
mechanism: The first field makes the outcome likelier, and the second less likely.
outcome:
  name: outcome
  classes: ["no", "yes"]
  effects:
    - {linear: field_1, weight: 1}
    - {linear: field_2, weight: -0.5}
