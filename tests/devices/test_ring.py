import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sorilab_devices.capture.ring import Ring


@given(st.lists(st.tuples(st.integers(1, 300), st.booleans()), min_size=1))
def test_a_reader_gets_the_newest_samples_in_order_however_far_it_falls_behind(steps):
    writer = Ring(100, 2)
    reader = Ring(100, 2, writer.name)
    written = read = 0
    for count, reads in steps:
        writer.write(np.arange(2 * written, 2 * (written + count), dtype=np.int32).reshape(-1, 2))
        written += count
        if reads:
            start = max(read, written - 100)
            block, read = reader.read(read)
            assert read == written
            assert block.ravel().tolist() == list(range(2 * start, 2 * written))
