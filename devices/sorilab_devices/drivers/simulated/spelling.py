"""From a prompt's letters to phones: Hangul by its rules, English roughly, any other script somehow."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sorilab_devices.drivers.simulated.phones import VOWELS

WORDS_IN_A_BREATH = 12
LETTERS_IN_A_WORD = 24


class Word(NamedTuple):
    """Names of phones, and whether the word takes an accent."""

    phones: tuple[str, ...]
    accented: bool


def _table(text: str) -> dict[str, list[str]]:
    """Reads `key=phone phone, key=...`, keeping the order."""
    pairs = (entry.strip().rpartition("=") for entry in text.split(","))
    return {key: phones.split() for key, _, phones in pairs}


_SMALL_WORDS = _table(
    "a=ax, an=ax n, and=ax n d, are=er, as=ae z, at=ae t, be=b i, by=b ay, do=d u, for=f er, from=f r uh m,"
    "has=h ae z, have=h ae v, he=h i, her=h er, his=h ih z, i=ay, in=ih n, is=ih z, it=ih t, me=m i,"
    "my=m ay, of=ax v, on=aw n, one=w uh n, our=au er, she=sh i, that=dh ae t, the=dh ax, their=dh e r,"
    "them=dh e m, then=dh e n, there=dh e r, these=dh i z, they=dh ey, this=dh ih s, those=dh ow z, to=t u,"
    "two=t u, was=w ax z, we=w i, were=w er, what=w uh t, who=h u, with=w ih dh, you=y u, your=y aw r"
)
# The first rule that fits wins. M looks ahead for the silent e of "make", C stands for a consonant.
_ENGLISH = _table(
    "tion=sh ax n, sion=zh ax n, ough=aw, augh=aw, eigh=ey, igh=ay, tch=ch, dge=j, ^kn=n, ^wr=r, mb$=m,"
    "ch=ch, sh=sh, (?<=[aeiou])th(?=e)=dh, th=th, ph=f, wh=w, ck=k, ng=ng, nk=ng k, qu=k w, ee=i, ea=i, oo=u,"
    "oa=ow, ou=au, ow$=ow, ow=au, oi=oy, oy=oy, ai=ey, ay=ey, ey=i, ie=i, ew=u, ue=u, au=aw, aw=aw,"
    "a(?=ll)=aw, ar(?![aeiour])=a r, ore?(?![aiour])=aw r, [eiu]r(?![aeiour])=er, (?<=C)le$=ax l,"
    "(?<=.[td])ed$=ih d, (?<=.[pkshf])ed$=t, (?<=...)ed$=d, (?<=[sxzh])es$=ih z, (?<=..)e(?=s?$)=,"
    "aM=ey, eM=i, iM=ay, oM=ow, uM=u, a$=ax, e$=i, i$=i, o$=ow, o(?=ld)=ow, a=ae, e=e, i=ih, o=aw, u=uh,"
    "y(?=[aeiou])=y, (?<=^C)y$=ay, (?<=^CC)y$=ay, y$=i, y=ih, c(?=[eiy])=s, g(?=e$)=j, ss=s,"
    "(?<=[kpt]e)s$=s, (?<=[bdglmnrvwye])s$=z, x=k s, cc?=k, q=k, bb?=b, dd?=d, ff?=f, gg?=g, h=h, j=j,"
    "k=k, ll?=l, mm?=m, nn?=n, pp?=p, rr?=r, s=s, tt?=t, v=v, w=w, zz?=z"
)
_ENGLISH_RULES = re.compile(
    "|".join(f"({rule})" for rule in _ENGLISH).replace("M", "(?=Ce[sd]?$)").replace("C", "[^aeiou]")
)
_ENGLISH_PHONES = list(_ENGLISH.values())
_DIGITS = {
    False: ["zeero", "wun", "too", "three", "for", "five", "six", "seven", "ate", "nine"],
    True: list("영일이삼사오육칠팔구"),
}

# In the order of Unicode's Hangul syllables. A lax stop has two sounds: at the start of a word, and voiced.
_INITIALS = "k/g kk n t/d tt tap m p/b pp s s - ch/j ch ch k t p h".split()  # noqa: SIM905
_MEDIALS = "a,e,y a,y e,uh,e,y uh,y e,o,w a,w e,w e,y o,u,w uh,w e,w i,y u,eu,eu i,i".split(",")  # noqa: SIM905
_FINALS = (  # noqa: SIM905
    "- k_/g k_/kk k_/s n n/j n t_/d l/tap k_/g m l/b l/s l/t p_ l/tap m p_/b p_/s t_/s t_/s ng t_/j t_/ch "
    "k_/k t_/t p_/p -"
).split()
_FIRST_SYLLABLE, _SILENT_INITIAL = 0xAC00, 11


def breaths(text: str) -> Iterator[list[Word]]:
    """The words of a text, grouped into what is said without a pause."""
    text = unicodedata.normalize("NFKC", text).casefold()
    digits = _DIGITS[bool(re.search("[가-힣]", text))]
    text = re.sub(r"\d", lambda digit: f" {digits[int(digit[0])]} ", re.sub("['’]", "", text))
    for clause in re.split(r"[,.;:!?。、\n]", text):
        spelt = re.findall(rf"[가-힣]{{1,{LETTERS_IN_A_WORD}}}|[^\W_가-힣]{{1,{LETTERS_IN_A_WORD}}}", clause)
        words = [word for word in map(_word, spelt) if word.phones]
        count = -(-len(words) // WORDS_IN_A_BREATH)
        for number in range(count):
            yield words[len(words) * number // count : len(words) * (number + 1) // count]


def _word(spelt: str) -> Word:
    if "가" <= spelt[0] <= "힣":
        return Word(tuple(_korean(spelt)), True)
    if spelt in _SMALL_WORDS:
        return Word(tuple(_SMALL_WORDS[spelt]), False)
    letters = "".join(map(_latin, unicodedata.normalize("NFD", spelt)))
    rules = (match.lastindex or 1 for match in _ENGLISH_RULES.finditer(letters))
    phones = [phone for rule in rules for phone in _ENGLISH_PHONES[rule - 1]]
    # Only the first vowel keeps its full sound, which is right for most short English words.
    first = next((place for place, phone in enumerate(phones) if phone in VOWELS), 0)
    weak = ("ae", "e", "aw", "uh")
    return Word(tuple("ax" if n > first and phone in weak else phone for n, phone in enumerate(phones)), True)


def _latin(letter: str) -> str:
    """A letter of another script becomes a syllable that depends on it alone."""
    if letter.isascii():
        return letter
    return "" if unicodedata.combining(letter) else "bdklmnst"[ord(letter) % 8] + "aiou"[ord(letter) // 8 % 4]


def _korean(spelt: str) -> Iterator[str]:
    numbers = [ord(syllable) - _FIRST_SYLLABLE for syllable in spelt]
    initials = [number // (len(_MEDIALS) * len(_FINALS)) for number in numbers]
    after_voice = False
    for number, initial, following in zip(numbers, initials, [*initials[1:], None], strict=True):
        medial, final = divmod(number % (len(_MEDIALS) * len(_FINALS)), len(_FINALS))
        onset = _INITIALS[initial].split("/")[-1 if after_voice else 0]
        # A final consonant before a vowel is said as that vowel's onset.
        coda = _FINALS[final].split("/")[-1 if following == _SILENT_INITIAL else 0]
        yield from (phone for phone in (onset, *_MEDIALS[medial].split(), coda) if phone != "-")
        after_voice = not coda.endswith("_")
