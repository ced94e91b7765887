"""A folder of SVM problems: flags.txt, with a line `NAME FLAGS` for each (-s -t -d -g -r -c -p).

NAME.train and NAME.test are in LIBSVM's format. NAME.train.f32 and NAME.test.f32 load faster, and
are used if present: two int64 (rows, features), the rows as floats, and the labels as floats.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SPARSE_SHARE = 0.02  # up to this share of non-zeros, a user would hold the rows sparse


@dataclass
class Rows:
    labels: NDArray[np.float64]
    features: int
    values: NDArray[np.float32]  # a matrix, unless there are starts
    starts: NDArray[np.uint64] | None = None
    columns: NDArray[np.uint32] | None = None

    def dense(self) -> NDArray[np.float32]:
        if self.starts is None:
            return self.values
        matrix = np.zeros((len(self.labels), self.features), np.float32)
        rows = np.repeat(np.arange(len(self.labels)), np.diff(self.starts.astype(np.int64)))
        matrix[rows, self.columns] = self.values
        return matrix


@dataclass
class Problem:
    name: str
    flags: list[str]
    folder: Path

    def flag(self, name: str, default: float) -> float:
        return float(self.flags[self.flags.index(name) + 1]) if name in self.flags else default

    @property
    def regression(self) -> bool:
        return self.flag("-s", 0) == 3

    @property
    def kernel(self) -> str:
        """By scikit-learn's name."""
        return ("linear", "poly", "rbf", "sigmoid")[int(self.flag("-t", 2))]

    def path(self, part: str) -> Path:
        return self.folder / f"{self.name}.{part}"

    def load(self) -> tuple[Rows, Rows]:
        """The training rows and the held-out rows, with the same features and storage."""
        if self.path("train.f32").exists():
            parts = [read_raw(self.path(f"{part}.f32")) for part in ("train", "test")]
        else:
            parts = [read_libsvm(self.path(part)) for part in ("train", "test")]
        features = max(part.features for part in parts)
        cells = len(parts[0].labels) * features
        sparse = np.count_nonzero(parts[0].values) <= SPARSE_SHARE * cells
        for part in parts:
            part.features = features
        training, held_out = (
            compressed(part) if sparse else Rows(part.labels, features, part.dense())
            for part in parts
        )
        return training, held_out

    def score(self, predictions: NDArray[np.float64], truth: NDArray[np.float64]) -> float:
        """The accuracy, or the mean squared error."""
        if self.regression:
            return float(np.mean((predictions - truth) ** 2))
        return float(np.mean(predictions == truth))


def compressed(rows: Rows) -> Rows:
    if rows.starts is not None:
        return rows
    row, column = np.nonzero(rows.values)
    starts = np.searchsorted(row, np.arange(len(rows.labels) + 1)).astype(np.uint64)
    values = rows.values[row, column]
    return Rows(rows.labels, rows.features, values, starts, column.astype(np.uint32))


def read_raw(path: Path) -> Rows:
    count, features = map(int, np.fromfile(path, np.int64, 2))
    numbers = np.fromfile(path, np.float32, offset=16)
    values = numbers[: count * features].reshape(count, features)
    return Rows(numbers[count * features :].astype(np.float64), features, values)


def read_libsvm(path: Path) -> Rows:
    lines = [line.partition(" ") for line in path.read_text().splitlines()]
    labels = np.array([float(label) for label, _, _ in lines])
    starts = np.cumsum([0] + [cells.count(":") for _, _, cells in lines]).astype(np.uint64)
    numbers = np.fromstring(" ".join(cells for _, _, cells in lines).replace(":", " "), sep=" ")
    columns = numbers[::2].astype(np.uint32) - np.uint32(1)
    return Rows(labels, int(columns.max()) + 1, numbers[1::2].astype(np.float32), starts, columns)


def problems_in(folder: Path) -> list[Problem]:
    lines = (line.split() for line in (folder / "flags.txt").read_text().splitlines())
    return [Problem(words[0], words[1:], folder) for words in lines if words]
