import dataclasses

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """As in a worker. The libraries are imported first, since only a loaded pool can be limited."""
    import lightgbm  # noqa: F401
    import sklearn.ensemble  # noqa: F401

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def untrained_weights(tmp_path_factory):
    """Tiny random checkpoints, so that the pretrained libraries' own code runs without a download."""
    folder = tmp_path_factory.mktemp("weights")

    def write(backend, task):
        torch = pytest.importorskip("torch")
        pytest.importorskip(backend)
        path = folder / f"{backend}-{task}-v2.ckpt"
        if not path.exists():
            torch.manual_seed(0)
            config, network = {"tabicl": _tabicl, "tabpfn": _tabpfn}[backend](task != "regression")
            state = {
                name: value + 0.1 * torch.randn_like(value) if value.is_floating_point() else value
                for name, value in network.state_dict().items()
            }
            if backend == "tabpfn" and task == "regression":
                state["criterion.borders"] = torch.linspace(-4, 4, config["num_buckets"] + 1)
                state["criterion.losses_per_bucket"] = torch.zeros(config["num_buckets"])
            torch.save({"config": config, "state_dict": state}, path)
        return str(path)

    return write


def _tabicl(classifies):
    from tabicl._model.tabicl import TabICL

    config = {"max_classes": 10 if classifies else 0, "num_quantiles": 99, "embed_dim": 16, "col_num_inds": 4}
    config |= {f"{part}_num_blocks": 1 for part in ("col", "row", "icl")}
    config |= {f"{part}_nhead": 2 for part in ("col", "row", "icl")}
    return config, TabICL(**config)


def _tabpfn(classifies):
    from tabpfn.architectures import tabpfn_v2

    sizes = {"emsize": 16, "nlayers": 1, "nhead": 2}
    config = tabpfn_v2.TabPFNV2Config(max_num_classes=10 if classifies else 0, num_buckets=20, **sizes)
    return dataclasses.asdict(config), tabpfn_v2.get_architecture(config)
