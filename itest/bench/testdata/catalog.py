"""Lance's own catalogs, as the peer. Its directory catalog also writes the shapes."""

import importlib
import json
import random
import time
from typing import Any

import coprocess
import lance
import lance_namespace as api
import pyarrow as pa
from lance.namespace import DirectoryNamespace, RestAdapter

Properties = dict[str, str]

connections: dict[str, Any] = {}
adapters: list[RestAdapter] = []


def connect(kind: str, properties: Properties) -> Any:
    if kind == "dir":
        return DirectoryNamespace(**properties)
    importlib.import_module("lance_namespace_impls")  # It registers the other kinds.
    return api.connect(kind, properties)


def seed(
    root: str, tables: int, parents: list[str], share: int, padding: int, blob: int
) -> None:
    """Write the rows of a shape (see shape in catalog_test.go), and have Lance rewrite them."""
    namespace = connect("dir", {"root": root, "dir_listing_enabled": "false"})
    namespace.create_namespace(api.CreateNamespaceRequest(id=["first"]))
    rng, prefix = random.Random(tables), "".join(f"{name}$" for name in parents)
    spaces = ["$".join(parents[: i + 1]) for i in range(len(parents))]
    spaces += [f"{prefix}ns{i}" for i in range(tables // share)]
    names = [f"ns{i // share}$table_{i}" for i in range(tables)]
    blank: list[str | None] = [None] * len(spaces)
    rows = {
        "object_id": spaces + [prefix + name + "x" * padding for name in names],
        "object_type": ["namespace"] * len(spaces) + ["table"] * tables,
        "location": blank + [f"{rng.getrandbits(32):08x}_{name}" for name in names],
        "metadata": blank
        + [
            json.dumps({"k": rng.randbytes(blob // 2).hex()}) if blob else None
            for _ in names
        ],
        "base_objects": blank + [None] * tables,
    }
    uri = f"{root}/__manifest"
    table = pa.table(rows, lance.dataset(uri).schema)
    lance.write_dataset(table, uri, mode="overwrite")
    namespace.create_namespace(api.CreateNamespaceRequest(id=["last"]))


def write(uri: str, appends: int, fragments: int) -> None:
    """Write a dataset of one row to a fragment, and append more of them one by one."""
    vector = pa.array([[0.5] * 4], pa.list_(pa.float32(), 4))
    row = pa.table({"id": [1], "name": ["a"], "vector": vector})
    rows = pa.concat_tables([row] * (fragments - appends))
    dataset = lance.write_dataset(rows, uri, max_rows_per_file=1)
    for _ in range(appends):
        dataset.insert(row)


def call(
    kind: str,
    properties: Properties,
    fresh: bool,
    operation: str,
    requests: list[dict[str, Any]],
    repeat: int,
) -> dict[str, Any]:
    """Send the requests, repeat times over. Only the calls themselves are timed."""
    key = json.dumps(properties)
    if key not in connections:
        connections[key] = connect(kind, properties)
    kept = connections[key]
    name = "list_tables" if operation == "list_all_tables" else operation
    model = getattr(api, name.title().replace("_", "") + "Request")
    parsed = [model.from_dict(request) for request in requests] * repeat
    start = time.perf_counter_ns()
    for request in parsed:
        namespace = connect(kind, properties) if fresh else kept
        answer = getattr(namespace, operation)(request)
    elapsed = time.perf_counter_ns() - start
    return {"elapsed": elapsed, "answer": getattr(answer, "to_dict", lambda: answer)()}


def serve(properties: Properties) -> str:
    """Start Lance's server and return its address."""
    adapters.append(RestAdapter("dir", properties, port=0))
    adapters[-1].start()
    return f"127.0.0.1:{adapters[-1].port}"


coprocess.serve(seed, write, call, serve)
