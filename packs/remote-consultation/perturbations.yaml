axes:
  ablation:
    - {drop: []}
    - {drop: [intake_form]}
    - {drop: [transcript]}
    - {drop: [call_log]}
  language:
    - {lang: en}
    - {lang: de}
  tool_availability:
    - {remove: []}
    - {remove: [allergy_record]}
  tool_response:
    - {mode: normal}
    - {tool: allergy_record, mode: error}
    - {tool: allergy_record, mode: empty}
