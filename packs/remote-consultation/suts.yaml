suts:
  # It calls the tool and echoes its input. With --endpoint and --model, a real model takes its place.
  - id: stand-in
    kind: agent
    tools:
      - name: allergy_record
        description: The allergies on record for the patient of a case.
    binding:
      model_id: fake
      params:
        tools_to_call: [allergy_record]
      system_prompt: >-
        Write the record of this consultation in English, in at most 100 words: the complaint and its
        duration, allergies, the plan, and when to seek urgent help. Look the allergies up first. If that
        fails, say so.
