"""The real tables that scikit-learn ships, for trying Assay without any file."""

from typing import ClassVar, Literal

from validation_assets.data.roles import TableSettings
from validation_assets.records.dataset import Dataset


class ExampleTable(TableSettings):
    key: ClassVar[str] = "example"

    example: Literal["breast_cancer", "diabetes", "iris", "wine"]
    target: str = "target"

    def load(self) -> Dataset:
        from sklearn import datasets

        options = {"scaled": False} if self.example == "diabetes" else {}
        bunch = getattr(datasets, f"load_{self.example}")(as_frame=True, **options)
        table = bunch.frame
        if "target_names" in bunch:
            table["target"] = bunch.target_names[table["target"]]
        return self.dataset(table, {})
