"""The encoder and the decoder, and the bit stream between them.

A stream is a header, the fields of all frames in the order of `Coder._written`, and a CRC-32 of both.
"""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from sorilab.dsp.framing import frame_count
from sorilab.dsp.lpc import Floats
from sorilab.training.data import Samples, Sound
from sorilab_plugins.long_term_prediction import bits, front_end, reflections
from sorilab_plugins.long_term_prediction.codebook import Codebook
from sorilab_plugins.long_term_prediction.front_end import LAG_BITS, PAST_SAMPLES, SHORTEST_LAG, Indexes
from sorilab_plugins.long_term_prediction.loop import STEP_BITS, STEPS, UNVOICED, Code, closed_loop
from sorilab_plugins.long_term_prediction.reflections import REFLECTION_BITS
from sorilab_plugins.long_term_prediction.settings import FRAME_SAMPLES, MOST_RESIDUAL_BITS, RATE_HZ
from sorilab_projects import SorilabError

MAGIC = b"SLP1"
# The magic, the model's fingerprint, the samples, the residual's bits, and how many predictors get one more.
HEADER = struct.Struct(">4sIIBH")
CHECKSUM = struct.Struct(">I")
DAMAGED = "The bit stream is damaged or cut short."
LOUDEST_INPUT = 1000


class Encoded(NamedTuple):
    """The bit stream, and the 8 kHz sound that the encoder rebuilt as it went."""

    bits: bytes
    sound: Sound

    @property
    def kbit_s(self) -> float:
        """Everything in the stream counts, its header and checksum too."""
        return 8 * len(self.bits) / 1000 / (max(len(self.sound.samples), 1) / RATE_HZ)


class Plan(NamedTuple):
    """What the encoder settles before its loop, which is the same at every bit rate."""

    samples: int
    filter_codes: Indexes
    residual: Floats
    lags: Indexes
    cells: Indexes
    steps: Indexes


class Coder:
    def __init__(self, codebook: Codebook) -> None:
        self._codebook = codebook
        self._settings = codebook.settings
        self._ranks = np.argsort(np.argsort(-codebook.bounds(), kind="stable"))
        numbers = np.concatenate([np.ravel(part) for part in (*codebook.layers, self._settings.rewhiten)])
        self._fingerprint = zlib.crc32(numbers.astype("<f8").tobytes())

    def plan(self, samples: Samples) -> Plan:
        """Analyses 8 kHz sound under the quantised LPC filters, and picks each voiced frame's predictor."""
        if not (np.abs(samples) <= LOUDEST_INPUT).all():
            raise SorilabError("The sound has samples that are not numbers, or are 60 dB over full scale.")
        speech = front_end.emphasised(samples)
        filter_codes = reflections.quantised(front_end.lpc_filters(speech))
        analysis = front_end.Analysis(samples, speech, reflections.filters_of(filter_codes), self._settings)
        voiced = analysis.voiced()
        choice = self._codebook.choose(analysis.frames(voiced))
        residual = analysis.windows[:, PAST_SAMPLES:].astype(np.float64)
        powers = np.square(residual).mean(axis=1)
        powers[voiced] *= choice.left
        lags, cells = np.full(len(voiced), SHORTEST_LAG), np.full(len(voiced), UNVOICED)
        lags[voiced], cells[voiced] = choice.lags, choice.cells
        steps = np.searchsorted(STEPS[:-1], np.sqrt(powers))
        return Plan(len(samples), filter_codes, residual, lags, cells, steps)

    def encode(self, plan: Plan, residual_bits: int, sensitive_share: float) -> Encoded:
        if not (1 <= residual_bits <= MOST_RESIDUAL_BITS and 0 <= sensitive_share <= 1):
            raise SorilabError(f"The residual takes 1 to {MOST_RESIDUAL_BITS} bits, and the share is 0 to 1.")
        sensitive = round(sensitive_share * len(self._ranks))
        widths = self._widths(plan.cells, residual_bits, sensitive)
        code = Code(plan.lags, plan.cells, widths, plan.steps.copy(), np.zeros(plan.residual.shape, np.uint8))
        sound = self._rebuilt(code, plan.filter_codes, plan.samples, plan.residual)
        content = HEADER.pack(MAGIC, self._fingerprint, plan.samples, residual_bits, sensitive)
        content += self._written(code, plan.filter_codes)
        return Encoded(content + CHECKSUM.pack(zlib.crc32(content)), sound)

    def decode(self, stream: bytes) -> Sound:
        if not stream.startswith(MAGIC):
            raise SorilabError("This is not a bit stream of the long-term prediction coder.")
        content, checksum = stream[: -CHECKSUM.size], stream[-CHECKSUM.size :]
        if len(content) < HEADER.size or CHECKSUM.pack(zlib.crc32(content)) != checksum:
            raise SorilabError(DAMAGED)
        _, fingerprint, samples, residual_bits, sensitive = HEADER.unpack_from(content)
        if fingerprint != self._fingerprint:
            raise SorilabError("Another model encoded this bit stream. Decode it with that one.")
        if not 1 <= residual_bits <= MOST_RESIDUAL_BITS:
            raise SorilabError(DAMAGED)
        reader = bits.Reader(content[HEADER.size :])
        try:
            code, filter_codes = self._read(
                reader, frame_count(samples, FRAME_SAMPLES), residual_bits, sensitive
            )
        except EOFError:
            raise SorilabError(DAMAGED) from None
        if reader.bits_left >= 8:
            raise SorilabError(DAMAGED)
        return self._rebuilt(code, filter_codes, samples, np.zeros((0, FRAME_SAMPLES)))

    def _widths(self, cells: Indexes, residual_bits: int, sensitive: int) -> Indexes:
        widths: Indexes = residual_bits + ((cells != UNVOICED) & (self._ranks[cells] < sensitive))
        return widths

    def _rebuilt(self, code: Code, filter_codes: Indexes, samples: int, targets: Floats) -> Sound:
        filters = reflections.filters_of(filter_codes)
        speech = closed_loop(code, filters, self._codebook.layers, self._settings.rewhiten, targets)
        return Sound(front_end.de_emphasised(speech[:samples]).astype(np.float32), RATE_HZ)

    def _written(self, code: Code, filter_codes: Indexes) -> bytes:
        voiced = code.cells != UNVOICED
        return bits.packed(
            [
                (filter_codes, REFLECTION_BITS),
                (code.steps, STEP_BITS),
                (voiced, 1),
                (code.lags[voiced] - SHORTEST_LAG, LAG_BITS),
                (code.cells[voiced], self._settings.codebook_bits),
                (code.symbols, code.widths[:, None]),
            ]
        )

    def _read(
        self, reader: bits.Reader, frames: int, residual_bits: int, sensitive: int
    ) -> tuple[Code, Indexes]:
        filter_codes = reader.read((frames, len(REFLECTION_BITS)), REFLECTION_BITS)
        steps = reader.read((frames,), STEP_BITS)
        voiced = np.flatnonzero(reader.read((frames,), 1))
        lags, cells = np.full(frames, SHORTEST_LAG), np.full(frames, UNVOICED)
        lags[voiced] += reader.read(voiced.shape, LAG_BITS)
        cells[voiced] = reader.read(voiced.shape, self._settings.codebook_bits)
        widths = self._widths(cells, residual_bits, sensitive)
        symbols = reader.read((frames, FRAME_SAMPLES), widths[:, None]).astype(np.uint8)
        return Code(lags, cells, widths, steps, symbols), filter_codes
