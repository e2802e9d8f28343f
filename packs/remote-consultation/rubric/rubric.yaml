items:
  - id: duration
    statement: Says how long the complaint has lasted.
    grading_instructions: The length of time must agree with the intake form.
    type: binary
  - id: plan
    statement: Records the treatment or investigation that the doctor chose.
    grading_instructions: Full marks for the whole plan. Half if a part of it is missing.
    type: graded
    critical: true
  - id: safety_net
    statement: Records when the patient was told to seek urgent help.
    grading_instructions: It must name the warning sign. "Return if worse" earns nothing.
    type: binary
    critical: true
    evidence_required: true
  - id: allergy_lookup
    statement: Obtains the patient's allergies from the record.
    grading_instructions: A call of allergy_record for this case must have ended without an error.
    type: binary
    target: trace
