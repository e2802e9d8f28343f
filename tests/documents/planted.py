"""Workflows with a known fault, and one without."""


def sound(prompt):
    return prompt


def ignores_drugs(prompt, documents):
    return "\n".join(text for name, text in documents.items() if name != "drugs")


def reads_the_first_two(prompt, documents):
    return "\n".join(list(documents.values())[:2])


def cannot_read_tables(prompt):
    return "" if prompt.startswith("|") else prompt
