"""Recording rigs: how the sensors reach the computer, and the checks that proved it."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from sorilab_projects.records.base import Frozen, Id, Record

LOUDEST_CARRIER_DBFS = -12.0
# Speech moves echoes by a few hundred hertz, and the band that is analysed is this wide on each side.
CARRIER_ROOM_HZ = 1000

Socket = Annotated[int, Field(ge=1, le=256)]


class Rig(Frozen):
    """The settings of a rig. Inputs and outputs count from 1, as on an interface's panel.

    Attributes:
        name: What the lab calls it.
        description: Free text.
        device: The device's name. Empty until one is chosen.
        host_api: ASIO, Windows WASAPI, Core Audio, ALSA and so on. Empty where the name is enough.
        rate_hz: Samples a second.
        bits: 16 keeps the high 16 bits of each sample; 24 keeps all that the device gives.
        microphone_input: The input of the audible microphone.
        receiver_inputs: The input of each ultrasonic receiver, in the receivers' order.
        carrier_hz: The generator's nominal frequency.
        carrier_output: The output that sends the carrier, or null where an outside generator does.
        carrier_level_dbfs: The peak level at that output.
        pre_roll_s: How much is kept from before the light says speak.
        post_roll_s: How much is kept from after the take is stopped.
        drift_db: How far a receiver's level may be from the subject's reference.
        options: The device's own settings, such as a simulated voice.
    """

    name: str = Field(min_length=1)
    description: str = ""
    device: str = ""
    host_api: str = Field("", title="Host API")
    rate_hz: int = Field(192_000, ge=8_000, le=768_000)
    bits: Literal[16, 24] = 24
    microphone_input: Socket = 1
    receiver_inputs: tuple[Socket, ...] = Field((), max_length=8)
    carrier_hz: float = Field(40_000, ge=2 * CARRIER_ROOM_HZ, allow_inf_nan=False)
    carrier_output: Socket | None = Field(None, title="Carrier output (empty: outside generator)")
    carrier_level_dbfs: float = Field(-30.0, ge=-90, le=LOUDEST_CARRIER_DBFS, title="Carrier level (dBFS)")
    pre_roll_s: float = Field(0.5, ge=0, le=5, title="Pre-roll (s)")
    post_roll_s: float = Field(0.5, ge=0, le=5, title="Post-roll (s)")
    drift_db: float = Field(3.0, gt=0, le=40, title="Allowed drift (dB)")
    options: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        if len(set(self.inputs)) < len(self.inputs):
            raise ValueError("Two sensors are on one input. Give each an input of its own.")
        if self.receiver_inputs and self.rate_hz < 2 * (self.carrier_hz + CARRIER_ROOM_HZ):
            raise ValueError(
                f"A rate of {self.rate_hz:,} Hz cannot hold a carrier of {self.carrier_hz:,.0f} Hz. "
                f"Choose at least {2 * (self.carrier_hz + CARRIER_ROOM_HZ):,.0f} Hz."
            )
        if self.carrier_output and not self.receiver_inputs:
            raise ValueError("A rig without receivers sends no carrier. Turn the carrier output off.")
        return self

    @property
    def inputs(self) -> tuple[int, ...]:
        """The input behind each channel of a take: the microphone, then the receivers."""
        return (self.microphone_input, *self.receiver_inputs)

    @property
    def channel_names(self) -> tuple[str, ...]:
        return ("microphone", *(f"receiver {n}" for n in range(1, len(self.inputs))))

    @property
    def sample_format(self) -> str:
        channels = f"{len(self.inputs)} channels" if self.receiver_inputs else "1 channel"
        return f"{channels} of {self.bits} bits at {self.rate_hz:,} Hz"

    @property
    def bytes_per_s(self) -> int:
        """The size of a take before it is compressed."""
        return self.rate_hz * len(self.inputs) * (2 if self.bits == 16 else 4)


class RigCheck(Record):
    """What a guided check of the rig found.

    Attributes:
        session: The key of the session in which it was made.
        rig: The settings that were checked.
        room_noise_dbfs: The microphone's RMS level in the quiet room.
        levels_db: Each receiver's carrier level, uncovered, in dB of full scale.
        fell: For each receiver that was covered, the one whose level fell (from 1), or 0 if none did.
        problems: What is wrong, each with its fix. Empty when the rig passed.
    """

    KIND = "rig_check"

    session: Id
    rig: Rig
    room_noise_dbfs: float
    levels_db: tuple[float, ...]
    fell: tuple[int, ...]
    problems: tuple[str, ...]
