import io

import h5py
import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from sorilab_projects.chunks import ColumnReader, fletcher32
from sorilab_projects.hdf5 import FILTERS


@given(st.binary(min_size=1, max_size=2000))
@example(b"\0\0")
@example(b"\xff\xff" * 7)
@example(b"\xff" * 600_001)
def test_the_checksum_is_the_one_that_hdf5_writes(data):
    with h5py.File(io.BytesIO(), "w") as file:
        dataset = file.create_dataset(
            "x", data=np.frombuffer(data, np.uint8), chunks=(len(data),), fletcher32=True
        )
        _, stored = dataset.id.read_direct_chunk((0,))
    assert fletcher32(data).to_bytes(4, "little") == stored[-4:]


@given(st.sampled_from(["<i2", "<i4", "<f4", "<f8"]), st.integers(0, 50), st.integers(0, 50))
def test_any_span_of_what_hdf5_wrote_reads_as_it_was(dtype, one, other):
    values = np.random.default_rng(0).normal(0, 5000, (50, 3)).astype(dtype)
    start, stop = sorted((one, other))
    with h5py.File(io.BytesIO(), "w") as file:
        dataset = file.create_dataset("x", data=values, chunks=(16, 1), **FILTERS)
        assert np.array_equal(ColumnReader(dataset).read(start, stop, [2, 0]), values[start:stop, [2, 0]])
