"""Short names for NumPy's array types, and a division that does not warn."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where `below` is not positive."""
    undefined = np.full(np.broadcast_shapes(above.shape, below.shape), np.nan)
    return np.asarray(np.divide(above, below, out=undefined, where=below > 0))
