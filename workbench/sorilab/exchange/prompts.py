"""Prompt lists as people save them: lines of text, a table, or a SpeechRecorder script."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from sorilab.exchange.sheets import SEPARATORS, TABLE_SUFFIXES, read_sheets
from sorilab.exchange.speechrecorder import read_script
from sorilab.exchange.tables import MissingColumnError, read_table
from sorilab.exchange.text import read_text
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.prompts import Prompt

PROMPT_SUFFIXES = (".txt", *TABLE_SUFFIXES, ".xml")
MAX_PROMPTS = 50_000
MAX_PROMPT_LETTERS = 5_000
COLUMNS = {
    "text": ["prompt", "sentence", "prompt text", "transcript", "phrase", "word", "문장", "텍스트", "대본"],
    "code": ["id", "item code", "prompt id", "sentence id", "item", "number", "no", "번호", "코드"],
    "instruction": ["instructions", "지시", "지시문"],
}
# Festival's lists, such as CMU ARCTIC's: ( code "text" )
FESTIVAL_LINE = re.compile(r'\(\s*(\S+)\s+"(.*)"\s*\)')

Row = tuple[str, str, str]
"""Code, text and instruction."""


def read_prompts(path: Path) -> list[Prompt]:
    """The file's prompts in its order. Where it gives no codes, they are numbered from 0001."""
    if path.suffix.lower() == ".xml":
        prompts = read_script(path)
    else:
        rows = (
            _table_rows(path)
            if path.suffix.lower() in (*TABLE_SUFFIXES, ".xls", ".ods")
            else _text_rows(path)
        )
        _check_count(path, len(rows))
        prompts = [
            Prompt(code=code, text=_one_space(text), instruction=_one_space(instruction), group=group)
            for group, (code, text, instruction) in enumerate(rows)
        ]
    _check_count(path, len(prompts))
    if not any(prompt.code for prompt in prompts):
        prompts = [prompt._replace(code=f"{n:04d}") for n, prompt in enumerate(prompts, 1)]
    _check_prompts(path, prompts)
    return prompts


def _text_rows(path: Path) -> list[Row]:
    lines = [line.strip() for line in read_text(path).split("\n") if line.strip()]
    _check_count(path, len(lines))
    if all("\t" in line for line in lines[-2:]):
        return _table_rows(path)
    if len(festival := [match for line in lines if (match := FESTIVAL_LINE.fullmatch(line))]) == len(lines):
        return [(match[1], match[2], "") for match in festival]
    return [("", line, "") for line in lines]


def _table_rows(path: Path) -> list[Row]:
    try:
        table = read_table(path, COLUMNS, required=["text"])
    except MissingColumnError:
        if not _has_only_instructions(path) and (rows := _rows_without_header(path)):
            return rows
        raise
    rows = list(zip(*(table.texts(name) for name in ("code", "text", "instruction")), strict=True))
    for index, (code, text, _) in enumerate(rows):
        if not text:
            raise table.error(index, f"the prompt {code} has no text. Fill it in, or delete the row.")
    return rows


def _has_only_instructions(path: Path) -> bool:
    """Such a header would pass for a title, and the subject would read the instructions aloud."""
    with suppress(MissingColumnError):
        return bool(read_table(path, COLUMNS, required=["code", "instruction"]).texts("instruction"))
    return False


def _rows_without_header(path: Path) -> list[Row]:
    """Codes and sentences, or one column of sentences. Anything else is ambiguous, and gives no rows."""
    for sheet in read_sheets(path):
        try:
            rows = [[cell.strip() for cell in row] for row in sheet.rows() if "".join(row).strip()]
        except SorilabError:
            continue  # quotation marks make no sense under the wrong separator
        filled = [list(filter(None, row)) for row in rows]
        coded = list(dropwhile(lambda row: not _is_coded(row), filled))  # without the title above them
        if 2 * len(coded) >= len(rows) > 0 and all(map(_is_coded, coded)):
            return [(code, text, "") for code, text in coded]
        is_separator = 2 * sum(len(row) > 1 for row in rows) > len(rows)
        if rows and (is_separator or sheet.separator in ("", SEPARATORS[-1])):
            columns = {place for row in rows for place, cell in enumerate(row) if cell}
            first, *rest = (row[0] for row in filled)
            unknown_header = " " not in first and all(" " in text for text in rest)
            return [] if len(columns) > 1 or unknown_header else [("", text, "") for text in (first, *rest)]
    return []


def _is_coded(cells: Sequence[str]) -> bool:
    return len(cells) == 2 and re.fullmatch(r"\S*\d\S*", cells[0]) is not None


def _one_space(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.splitlines())


def _check_count(path: Path, count: int) -> None:
    if count == 0:
        raise SorilabError(f"{path.name} holds no prompts.")
    if count > MAX_PROMPTS:
        raise SorilabError(f"{path.name} has more than {MAX_PROMPTS:,} prompts. Split it.")


def _check_prompts(path: Path, prompts: Sequence[Prompt]) -> None:
    codes = Counter(prompt.code.casefold() for prompt in prompts)
    for prompt in prompts:
        start = prompt.text[:40]
        if re.search(r"[\x00-\x08\x0e-\x1f]", prompt.text):
            raise SorilabError(
                f"{path.name} is not a text file. Save the prompts as UTF-8 text, CSV or xlsx."
            )
        if not prompt.code:
            raise SorilabError(f'{path.name}: "{start}" has no code. Give every prompt one, or none.')
        if codes[prompt.code.casefold()] > 1:
            raise SorilabError(f"{path.name}: several prompts have the code {prompt.code}. Make it unique.")
        if len(prompt.text) > MAX_PROMPT_LETTERS:
            raise SorilabError(f'{path.name}: "{start}…" has over {MAX_PROMPT_LETTERS:,} letters. Split it.')
