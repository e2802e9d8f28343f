batteries:
  - id: full  # 432 requests
    version: "1"
    suts: [stand-in]
  - id: quick  # 12 requests. It distorts nothing, so it cannot pass.
    version: "1"
    suts: [stand-in]
    axes: []
    expect:
      - {check: information_value, verdict: unchecked}
      - {check: order_invariance, verdict: unchecked}
      - {check: format_invariance, verdict: unchecked}
