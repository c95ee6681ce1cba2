#!/usr/bin/env bash
# Rebuilds the arrays in run/. Needs NumPy.
set -euo pipefail
cd "$(dirname "$0")/run"

"${PYTHON:-python3}" - <<'END'
import numpy as np

x = np.array([[1, -2.5], [0.25, 8]], dtype=np.float32)
np.save("x.npy", x)
(2 * x).tofile("doubled.raw")
np.save("fortran.npy", x.T)
np.save("big-endian.npy", x.astype(">f4"))
with open("half-v2.npy", "wb") as f:
    np.lib.format.write_array(f, x.astype(np.float16), version=(2, 0))
END
