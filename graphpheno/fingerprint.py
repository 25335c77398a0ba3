"""Short digests that tell whether content has changed."""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

ROWS_AT_ONCE = 100_000


def fingerprint(*parts: object) -> str:
    """A digest of arrays, of DataFrames (whatever their row order), of Arrow tables, and of what JSON can hold.

    >>> fingerprint(np.arange(3), {"a": 1}) == fingerprint(np.arange(3), {"a": 2})
    False
    """
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            rows = np.sort(pd.util.hash_pandas_object(part[sorted(part)], index=False))
            part = fingerprint(sorted(part), rows)
        if isinstance(part, pa.Table):  # as text, which is the same however its memory is laid out
            for rows in part.select(sorted(part.column_names)).to_batches(ROWS_AT_ONCE):
                csv.write_csv(rows, text := pa.BufferOutputStream(), csv.WriteOptions(include_header=False))
                digest.update(text.getvalue())
            part = sorted(map(str, part.schema))
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(part.tobytes())
        else:
            digest.update(json.dumps(part, sort_keys=True, default=str).encode())
    return digest.hexdigest()[:16]
