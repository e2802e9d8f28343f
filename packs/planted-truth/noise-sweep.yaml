description: As outcome noise grows, the score must fall with the best attainable one and never pass it.
data:
  generate:
    shape: table
    rows: 1500
    features: {first: {}, second: {}}
    irrelevant: 2
    outcome:
      effects:
        - {linear: first, weight: 1.2}
        - {threshold: second, above: 0, weight: 1.5}
  sweep: {vary: noise, values: [0.5, 1, 2, 4], seeds: 2}
split: {cv: null}
