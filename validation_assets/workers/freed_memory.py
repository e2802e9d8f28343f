"""glibc keeps freed memory, so a table that was read and dropped would still count beside the workers."""

import ctypes


def return_freed_memory() -> None:
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)
