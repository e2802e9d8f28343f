"""Estimators that misbehave, named by import path in tests."""

import ctypes
import errno
import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Troubled(ClassifierMixin, BaseEstimator):
    """Does what `trouble` says, or what the file that it names says."""

    def __init__(self, trouble="none", pause=0.0):
        self.trouble = trouble
        self.pause = pause

    def fit(self, features, y):
        self.trouble_ = Path(self.trouble).read_text() if "/" in self.trouble else self.trouble
        print("noise on standard output")
        time.sleep(self.pause)
        if self.trouble_ == "segfault":
            ctypes.string_at(0)
        if self.trouble_ == "hang":
            ctypes.PyDLL(None).sleep(600)  # holds the interpreter's lock, as native code may
        if self.trouble_ == "memory":
            self.ballast_ = np.ones(150_000_000)
            time.sleep(600)
        if self.trouble_ == "exit":
            os._exit(7)
        if self.trouble_ == "error":
            raise ValueError("the model's own fault")
        if self.trouble_ == "disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        if self.trouble_ == "gpu":
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, features):
        chance = 1 / (1 + np.exp(-np.asarray(features, dtype=float)[:, 0]))
        chance = chance * np.nan if self.trouble_ == "nan" else chance
        return np.column_stack([1 - chance, chance])

    def predict(self, features):
        return self.classes_[self.predict_proba(features).argmax(axis=1)]


def troubled(name, trouble=None, **params):
    estimator = "tests.pipeline.estimators:Troubled"
    return {
        "backend": "sklearn",
        "name": name,
        "estimator": estimator,
        "params": {"trouble": trouble or name, **params},
    }
