"""The server that workers fork from. This module loads no library, so that a command can start it first."""

import multiprocessing
from multiprocessing import forkserver

# A fork after OpenMP has run hangs, and a fresh interpreter takes seconds. This server only imports.
CONTEXT = multiprocessing.get_context("forkserver")


def warm_up() -> None:
    """Start the server. It imports while the caller goes on."""
    CONTEXT.set_forkserver_preload(["validation_assets.workers.preload"])
    forkserver.ensure_running()
