axes:
  ablation:
    - {powerset: true, budget: 6}  # nothing withheld, then each document alone
  order:
    - {order: original}
    - {order: shuffled, seed: 1}
  format:
    - {style: structured}
    - {style: raw_dump}
    - {style: tabular}
