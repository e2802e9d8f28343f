suts:
  # It echoes its input. With --endpoint and --model, a real model takes its place and its prompt.
  - id: stand-in
    kind: llm_call
    binding:
      model_id: fake
      system_prompt: >-
        Summarise these notes for a discharge conference in at most 120 words. Cover the reason for
        admission, changes to medicines, risks at home and the support arranged. Add nothing of your own.
