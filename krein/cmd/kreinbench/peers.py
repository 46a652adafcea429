"""The peers' side of kreinbench: do the job in KREINBENCH_JOB and print the result, both as in job.go.

A peer is imported only by the task that needs it, so that a missing one skips its own rows alone.
"""

import ctypes
import gc
import json
import os
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
Array = Any  # of NumPy, or a sparse one of SciPy

ANSWER_ROWS = 2000
SMO_TOLERANCE = 1e-3
CACHE_MB = 1024
LEARNING_RATE = 0.05
IMAGE_SIDE, WINDOW_SIDE = 28, 3

job: dict[str, Any] = json.loads(os.environ["KREINBENCH_JOB"])
result: dict[str, Any] = {}


def measure(work: Callable[[], T]) -> T:
    """Record the best time of work, by the rule of measure in job.go, and return its last value."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
        if job["Quick"] or (len(times) >= 3 and sum(times) >= 1) or sum(times) >= 10 or len(times) == 1000:
            result["Seconds"] = min(times)
            return value
        del value
        gc.collect(0)


def with_blas(package: str) -> str:
    """Name a package's version and the BLAS that this process has loaded."""
    from threadpoolctl import threadpool_info

    names = {"openblas": "OpenBLAS", "mkl": "MKL"}
    found = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    libraries = {f"{names.get(pool['internal_api'], pool['internal_api'])} {pool['version']}" for pool in found}
    return f"{package} {version(package)} on {' and '.join(sorted(libraries)) or 'an unknown BLAS'}"


def load(path: str, width: int | None = None) -> tuple[Array, Array]:
    """Read features and labels."""
    if path.endswith(".npy"):
        table = np.load(path)
        return np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()
    from sklearn.datasets import load_svmlight_file

    x, y = load_svmlight_file(path, zero_based=False)
    x.resize(x.shape[0], max(x.shape[1], width or 0))
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    return x, y


def product() -> Array:
    a = np.load(job["Train"])
    b, c = a.copy(), np.empty_like(a)
    measure(lambda: np.matmul(a, b, out=c))
    result.update(Version=with_blas("numpy"), Note=f"{2 * len(a) ** 3 / result['Seconds'] / 1e9:.3g} GFLOP/s")
    return c.sum(axis=1)


def eigen() -> Array:
    from scipy.linalg import eigh

    a = np.load(job["Train"])
    values, u = measure(lambda: eigh(a, driver="evd"))
    residual, skew = abs(a @ u - u * values).max() / abs(values).max(), abs(u.T @ u - np.eye(len(a))).max()
    result.update(Version=with_blas("scipy"), Note=f"residual {residual:.1e}, orthogonality {skew:.1e}")
    return values


def tanh_kernel(x: Array) -> Array:
    k = x @ x.T
    np.tanh(k, out=k)
    k *= job["Widths"][1]
    return np.tanh(k, out=k)


def gram() -> Array:
    x = np.load(job["Train"])
    result["Version"] = with_blas("numpy")
    return measure(lambda: tanh_kernel(x)).sum(axis=1)


def krein() -> Array:
    from scipy.linalg import eigh
    from sklearn.svm import SVC

    x, y = load(job["Train"])

    def fit() -> tuple[Array, Array, Any]:
        k = tanh_kernel(x)
        values, u = eigh(k, driver="evd")
        negative = values < -len(k) * np.finfo(float).eps * abs(values).max()
        u = u[:, negative]
        root = u * np.sqrt(-2 * values[negative])
        svm = SVC(kernel="precomputed", C=job["C"], tol=SMO_TOLERANCE, cache_size=CACHE_MB).fit(k + root @ root.T, y)
        beta = np.zeros(len(k))
        beta[svm.support_] = svm.dual_coef_[0]
        return k, beta - 2 * u @ (u.T @ beta), svm

    k, beta, svm = measure(fit)
    result.update(Version=with_blas("scikit-learn"), Note=f"{len(svm.support_)} support vectors")
    return k[:ANSWER_ROWS] @ beta + svm.intercept_[0]


class Problem(ctypes.Structure):
    """LIBSVM's svm_problem."""

    _fields_ = [("l", ctypes.c_int), ("y", ctypes.c_void_p), ("x", ctypes.c_void_p)]


class Parameters(ctypes.Structure):
    """LIBSVM's svm_parameter."""

    _fields_ = [
        *[(name, ctypes.c_int) for name in ("svm_type", "kernel_type", "degree")],
        *[(name, ctypes.c_double) for name in ("gamma", "coef0", "cache_size", "eps", "C")],
        ("nr_weight", ctypes.c_int),
        *[(name, ctypes.c_void_p) for name in ("weight_label", "weight")],
        *[(name, ctypes.c_double) for name in ("nu", "p")],
        *[(name, ctypes.c_int) for name in ("shrinking", "probability")],
    ]


class Nodes:
    """Rows as LIBSVM holds them: runs of (index, value), each ended by the index -1."""

    def __init__(self, x: Array) -> None:
        from scipy.sparse import csr_array

        x = csr_array(x)
        rows = np.arange(x.shape[0])
        self.nodes = np.full(x.nnz + len(rows), -1, np.dtype([("index", "i4"), ("value", "f8")], align=True))
        places = np.arange(x.nnz) + np.repeat(rows, np.diff(x.indptr))
        self.nodes["index"][places], self.nodes["value"][places] = x.indices + 1, x.data
        self.pointers = self.nodes.ctypes.data + self.nodes.itemsize * (x.indptr[:-1] + rows)


class Libsvm:
    """The LIBSVM library with the methods of scikit-learn, so that no file or process is timed."""

    def __init__(self, regression: bool) -> None:
        paths = sorted(Path(sys.prefix, "lib").glob("libsvm.*"))
        if not paths:
            raise ModuleNotFoundError("No library named 'libsvm'")
        self.library = ctypes.CDLL(str(paths[0]))
        self.library.svm_train.restype = ctypes.c_void_p
        self.library.svm_predict_values.restype = ctypes.c_double
        self.silence = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(lambda _: None)
        self.library.svm_set_print_string_function(self.silence)
        self.parameters = Parameters(3 * regression, 2, 0, job["Gamma"], 0, CACHE_MB, SMO_TOLERANCE, job["C"])
        self.parameters.p, self.parameters.shrinking = 0.1, 1
        self.model = ctypes.c_void_p()
        result["Version"] = f"LIBSVM {ctypes.c_int.in_dll(self.library, 'libsvm_version').value / 100}"

    def fit(self, x: Nodes, y: Array) -> None:
        self.library.svm_free_and_destroy_model(ctypes.byref(self.model))
        problem = Problem(len(y), y.ctypes.data, x.pointers.ctypes.data)
        self.model = ctypes.c_void_p(self.library.svm_train(ctypes.byref(problem), ctypes.byref(self.parameters)))

    @property
    def support_(self) -> range:
        return range(self.library.svm_get_nr_sv(self.model))

    def evaluate(self, x: Nodes) -> Array:
        """Return each row's prediction and its first decision value."""
        values = (ctypes.c_double * self.library.svm_get_nr_class(self.model) ** 2)()
        predict = self.library.svm_predict_values
        return np.array([(predict(self.model, ctypes.c_void_p(p), values), values[0]) for p in x.pointers.tolist()])

    def predict(self, x: Nodes) -> Array:
        return self.evaluate(x)[:, 0]

    def decision_function(self, x: Nodes) -> Array:
        labels = (ctypes.c_int * 2)()
        self.library.svm_get_labels(self.model, labels)
        return self.evaluate(x)[:, 1] * np.sign(labels[0] - labels[1])


def new_svm(regression: bool) -> tuple[Any, Callable[[Array], Any]]:
    """Return the peer's estimator, and the function that puts rows in the form that it is given."""
    if job["Peer"] == "LIBSVM":
        return Libsvm(regression), Nodes
    if job["Peer"] == "scikit-learn":
        from sklearn.svm import SVC, SVR

        result["Version"] = with_blas("scikit-learn")
    else:
        from sklearnex.svm import SVC, SVR  # type: ignore[no-redef]

        result["Version"] = f"scikit-learn-intelex {version('scikit-learn-intelex')}"
    svm = (SVR if regression else SVC)(C=job["C"], gamma=job["Gamma"], tol=SMO_TOLERANCE, cache_size=CACHE_MB)
    return svm, lambda x: x.toarray() if job["Peer"] == "intelex" and hasattr(x, "toarray") else x


def svm() -> Array:
    regression = job["Task"] == "svr"
    model, arrange = new_svm(regression)
    x, y = load(job["Train"])
    test = load(job["Test"], x.shape[1])[0] if job["Test"] else x
    if test.shape[1] > x.shape[1]:
        x.resize(x.shape[0], test.shape[1])
    train = arrange(x)
    if job["Task"] == "predict":
        model.fit(train, y)
        rows = arrange(test)
        return measure(lambda: model.predict(rows))
    measure(lambda: model.fit(train, y))
    result["Note"] = f"{len(model.support_)} support vectors"
    answer = model.predict if regression or len(set(y)) > 2 else model.decision_function
    return answer(arrange(test[:ANSWER_ROWS]))


def train() -> Array:
    import torch

    result["Version"] = f"PyTorch {version('torch')}"
    kind = torch.float32 if job["Peer"].endswith("32") else torch.float64
    x, y = (torch.tensor(part, dtype=kind) for part in load(job["Train"]))
    widths, functional = job["Widths"], torch.nn.functional
    if widths[-1] == 1:
        loss, targets = functional.binary_cross_entropy_with_logits, (y == y.max()).to(kind)[:, None]
    else:
        loss, targets = functional.cross_entropy, y.long()  # type: ignore[assignment]
    nn, channels = torch.nn, [1, *(job["Filters"] or [])]
    layers: list[torch.nn.Module] = []
    if job["Filters"]:
        x = x.reshape(-1, 1, IMAGE_SIDE, IMAGE_SIDE)
        for before, after in zip(channels, channels[1:], strict=False):
            conv = nn.Conv2d(before, after, WINDOW_SIDE, padding=WINDOW_SIDE // 2)
            layers += [conv, nn.ReLU(inplace=True), nn.MaxPool2d(2)]
        layers.append(nn.Flatten())
    for q, (fan_in, width) in enumerate(zip(widths, widths[1:], strict=False)):
        layers += [nn.Linear(fan_in, width), *[nn.ReLU(inplace=True)] * (q < job["Rectified"])]
    net, start = nn.Sequential(*layers).to(kind), []
    for w in list(net.parameters())[::2]:
        weights = np.sin(np.arange(1.0, w.numel() + 1) ** 2).reshape(w.shape) / np.sqrt(w[0].numel())
        start += [torch.tensor(weights, dtype=kind), torch.zeros(len(w), dtype=kind)]
    optimiser = torch.optim.SGD(net.parameters(), lr=LEARNING_RATE)

    def fit(steps: int = job["Steps"]) -> None:
        for parameter, value in zip(net.parameters(), start, strict=True):
            parameter.data.copy_(value)
        for _ in range(steps):
            optimiser.zero_grad()
            loss(net(x), targets).backward()  # type: ignore[no-untyped-call]
            optimiser.step()

    measure(fit)
    result["Seconds"] /= job["Steps"]
    if job["Float32"] and job["Filters"]:
        fit(1)  # training.go says why
    return net(x[:ANSWER_ROWS])[:, 0].detach().numpy()


def nystrom_ridge() -> Array:
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import Ridge

    x, y = load(job["Train"])
    features = Nystroem(gamma=job["Gamma"], n_components=job["Landmarks"])
    ridge = Ridge(alpha=len(y) * job["Lambda"], solver="cholesky", copy_X=False)
    measure(lambda: ridge.fit(features.fit(x[job["LandmarkRows"]]).transform(x), y))
    result["Version"] = with_blas("scikit-learn")
    return ridge.predict(features.transform(x[:ANSWER_ROWS]))


def read() -> Array:
    if job["Peer"] == "NumPy":
        quote = '"' if job["Train"].endswith(".quoted.csv") else None
        table = measure(lambda: np.loadtxt(job["Train"], delimiter=",", quotechar=quote))
        result["Version"] = with_blas("numpy")
        return [len(table), *table[-1]]
    from sklearn.datasets import load_svmlight_file

    x, y = measure(lambda: load_svmlight_file(job["Train"], zero_based=False))
    result["Version"] = with_blas("scikit-learn")
    return [len(y), y[-1], *x[-1:].toarray()[0]]


TASKS: dict[str, Callable[[], Array]] = {
    "product": product,
    "eigen": eigen,
    "gram": gram,
    "krein": krein,
    "svc": svm,
    "svr": svm,
    "predict": svm,
    "train": train,
    "nystrom ridge": nystrom_ridge,
    "read": read,
}


def serve(tasks: dict[str, Callable[[], Array]]) -> None:
    """Do the job's task and print the result."""
    try:
        result["Answer"] = [float(value) for value in tasks[job["Task"]]()]
    except ModuleNotFoundError as error:
        result["Missing"] = str(error)
    print(json.dumps(result, allow_nan=False))


if __name__ == "__main__":
    serve(TASKS)
