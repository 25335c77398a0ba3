"""Short digests that tell whether content has changed."""

import hashlib
import json

import numpy as np
import pandas as pd


def fingerprint(*parts: object) -> str:
    """A digest of arrays, of tables (whatever their row order) and of anything that JSON can hold.

    >>> fingerprint(np.arange(3), {"a": 1}) == fingerprint(np.arange(3), {"a": 2})
    False
    """
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            rows = np.sort(pd.util.hash_pandas_object(part[sorted(part)], index=False))
            part = fingerprint(sorted(part), rows)
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(part.tobytes())
        else:
            digest.update(json.dumps(part, sort_keys=True, default=str).encode())
    return digest.hexdigest()[:16]
