"""Modules that are copied beside a scratch copy and run by the repository's own interpreter.

That may be Python 3.9 without Assay, so they import only the standard library, pandas, NumPy and each other.
"""

RUNS_ELSEWHERE = True
