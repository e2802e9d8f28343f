"""Workflows with a known fault, and one without."""

import os
import random

_CHANCE = random.Random(0)


def sound(prompt):
    return prompt


def ignores_drugs(prompt, documents):
    return "\n".join(text for name, text in documents.items() if name != "drugs")


def reads_the_first_two(prompt, documents):
    return "\n".join(list(documents.values())[:2])


def cannot_read_tables(prompt):
    return "" if prompt.startswith("|") else prompt


def forgets_at_random(prompt):
    return prompt if _CHANCE.random() < 0.5 else ""


def breaks_on_one_case(prompt, case_id):
    return None if case_id == "c00" else prompt


def breaks_on_long_cases(prompt, case_id, documents):
    return None if case_id < "c06" and len(documents) == 3 else prompt


def quotes_its_key(prompt):
    raise PermissionError(f"{os.environ['SERVICE_API_KEY']} has expired")


def shouts(prompt):
    return prompt.upper()
