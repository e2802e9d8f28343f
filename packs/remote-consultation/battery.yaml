batteries:
  - id: full  # 96 requests
    version: "1"
    suts: [stand-in]
    axes: [ablation, language]
  - id: tools  # 48 requests. It withholds nothing, so it cannot pass.
    version: "1"
    suts: [stand-in]
    axes: [tool_availability, tool_response]
    perturbations:
      - tool_availability:all|tool_response:normal
      - tool_availability:all|tool_response:error:allergy_record
      - tool_availability:all|tool_response:empty:allergy_record
      - tool_availability:allergy_record|tool_response:normal
    expect:
      - {check: information_value, verdict: unchecked}
