import io

import h5py
import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from sorilab_projects.chunks import fletcher32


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
