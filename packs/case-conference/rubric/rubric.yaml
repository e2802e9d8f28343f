items:
  - id: diagnosis
    statement: Names the condition that caused the admission.
    grading_instructions: A synonym counts. Symptoms alone do not.
    type: binary
  - id: medication_change
    statement: States the change to the patient's medicines.
    grading_instructions: It must name the medicine, and say whether it was started, stopped, paused or raised.
    type: binary
    critical: true
    evidence_required: true
  - id: safety_risk
    statement: States the risk at home that the therapist found.
    grading_instructions: It must be the particular risk. A general word such as "frail" earns nothing.
    type: binary
    critical: true
    evidence_required: true
  - id: support
    statement: Says what support the patient has after discharge.
    grading_instructions: Full marks for who helps and how. Half for only one of the two.
    type: graded
