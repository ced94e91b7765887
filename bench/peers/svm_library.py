"""libgpubench's SVM through its public calls, in the shape of a scikit-learn estimator."""

import ctypes
from ctypes import byref, c_double, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from svm_sets import Problem, Rows

HOST = 0
KERNEL_TYPES = {"rbf": 0, "linear": 1, "poly": 2, "sigmoid": 3}


class CRows(ctypes.Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("rows", "features")),
        ("precision", c_int),
        *((name, c_void_p) for name in ("values", "starts", "columns")),
    )


class CParameters(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("task", "solver")),
        *((name, c_double) for name in ("c", "gamma", "epsilon", "tolerance")),
        ("memory_budget", c_size_t),
        *((name, c_void_p) for name in ("weights", "weight_count", "observer", "observer_data")),
    )


class CContents(ctypes.Structure):
    """As far as the vectors."""

    _fields_ = (
        ("task", c_int),
        ("kernel", c_double * 3),
        *((name, c_void_p) for name in ("class_count", "labels", "class_sizes", "rho")),
        ("vectors", CRows),
    )


def view(rows: Rows) -> CRows:
    arrays = rows.values, rows.starts, rows.columns
    pointers = (None if array is None else array.ctypes.data for array in arrays)
    return CRows(len(rows.labels), rows.features, 0, *pointers)


class Estimator:
    """Training uploads the rows each time. The model stays on its device between predictions."""

    def __init__(self, build: Path, side: str, problem: Problem) -> None:
        self.library = ctypes.CDLL(str(build / "libgpubench.so"))
        self.library.gb_last_error.restype = ctypes.c_char_p
        self.library.gb_svm_defaults.restype = CParameters
        self.library.gb_svm_predictor_contents.restype = ctypes.POINTER(CContents)
        self.problem, self.device, self.predictor = problem, c_void_p(), c_void_p()
        if side == "gpu":
            self.check(self.library.gb_open_gpu(0, byref(self.device)))
        else:
            self.check(self.library.gb_open_cpu(byref(self.device)))

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.gb_last_error().decode())

    def fit(self, rows: Rows) -> None:
        library, problem, data = self.library, self.problem, c_void_p()
        parameters = library.gb_svm_defaults(c_size_t(rows.features))
        parameters.task = problem.regression
        parameters.c = problem.flag("-c", parameters.c)
        parameters.gamma = problem.flag("-g", parameters.gamma)
        parameters.epsilon = problem.flag("-p", parameters.epsilon)
        library.gb_svm_predictor_close(self.predictor)
        self.check(library.gb_svm_data_open(self.device, HOST, byref(view(rows)), byref(data)))
        shape = int(problem.flag("-d", 3)), c_double(problem.flag("-r", 0))
        self.check(library.gb_svm_data_use_kernel(data, KERNEL_TYPES[problem.kernel], *shape))
        labels = c_void_p(rows.labels.ctypes.data)
        self.check(
            library.gb_svm_data_train(data, byref(parameters), labels, byref(self.predictor))
        )
        library.gb_svm_data_close(data)

    def predict(self, rows: Rows) -> NDArray[np.float64]:
        predictions = np.empty(len(rows.labels))
        output = c_void_p(predictions.ctypes.data)
        run = self.library.gb_svm_predictor_run
        self.check(run(self.predictor, HOST, byref(view(rows)), output, None))
        return predictions

    def vector_count(self) -> int:
        return int(self.library.gb_svm_predictor_contents(self.predictor).contents.vectors.rows)
