"""Script that reads a MATLAB file from stdin and prints its only cell array as JSON."""

import io
import json
import sys

NO_CELL_ARRAY_STATUS = 4  # not used by Python or by abort() on Windows

if __name__ == "__main__":
    import scipy.io

    variables = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())).values()
    cell_arrays = [value for value in variables if getattr(value, "dtype", None) == "O"]
    if len(cell_arrays) != 1:
        sys.exit(NO_CELL_ARRAY_STATUS)
    rows = [[cell.item() if cell.size else "" for cell in row] for row in cell_arrays[0]]
    json.dump(rows, sys.stdout)
