"""Random tiers and edits for the property tests."""

from hypothesis import strategies as st

from sorilab.labelling import edits
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, UNLABELLED, Label, Tier

LENGTH = 40
times = st.integers(-3, LENGTH + 3)
states = st.sampled_from([SPEECH, NON_SPEECH, UNLABELLED])
texts = st.sampled_from(["", "a", "소리", "=1+1"])

# As imported: overlapping, repeated, of no length, before the sound and past its end.
messy_intervals = st.lists(st.tuples(times, st.integers(0, 12), texts), max_size=6).map(
    lambda rows: Tier.of("words", "interval", [Label(start, start + n, text) for start, n, text in rows])
)
messy_points = st.lists(st.tuples(times, texts), max_size=6).map(
    lambda rows: Tier.of("notes", "point", [Label(time, time, text) for time, text in rows])
)


@st.composite
def edit(draw, tier, length=LENGTH):
    """One edit of `tier`, aimed at its boundaries as often as at anywhere."""
    place = st.one_of(times, st.sampled_from(tier.boundaries or [0]))
    text = states if tier.kind == "speech" else texts
    label = st.sampled_from(tier.labels) if tier.labels else st.just(tier.segment_at(0, length))
    name = draw(st.sampled_from(["paint", "paint", "split", "merge", "move", "move", "text", "remove"]))
    if name == "paint":
        return edits.paint(tier, draw(place), draw(place), draw(text), length)
    if name == "split":
        return edits.split(tier, draw(place), length)
    if name == "merge":
        return edits.merge(tier, first := draw(place), draw(st.just(first) | place), length)
    if name == "move":
        return edits.move_boundary(tier, draw(place), draw(place), length)
    if name == "text" and (tier.labels or tier.kind != "point"):
        return edits.set_text(tier, draw(label), draw(text))
    return edits.remove(tier, draw(label))
