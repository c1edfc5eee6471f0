"""A table of results as LaTeX."""

from sorilab.listening.analysis.listings import Listing

LONGEST_ON_ONE_PAGE = 40
ESCAPES = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "√": r"$\surd$",
    }
)


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES).replace(r" \%", r"\,\%")


def latex_table(listing: Listing, label: str) -> str:
    """A `table` with booktabs rules, or a `longtable` if it cannot fit on a page."""
    fields, rows = listing.in_print()
    columns = "".join("r" if field.show else "l" for field in fields)
    head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in ([f.title for f in fields], *rows))
    # At the start of a row, these would be read as arguments of the command before them.
    body = ["{}" * line.startswith(("[", "*")) + line for line in body]
    caption = rf"\caption{{{escaped(listing.caption)}}}\label{{tab:{label}}}"
    if len(rows) > LONGEST_ON_ONE_PAGE:
        needs, top = "booktabs,longtable", [r"\toprule", head, r"\midrule"]
        start = [
            rf"\begin{{longtable}}{{{columns}}}",
            caption + r" \\",
            *top,
            r"\endfirsthead",
            *top,
            r"\endhead",
        ]
        end = [r"\end{longtable}"]
    else:
        # The starred form spans both columns of a two-column paper.
        needs, table = "booktabs", "table*" if len(fields) > 4 else "table"
        start = [
            rf"\begin{{{table}}}",
            r"\centering",
            caption + r"\smallskip",
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        start += [r"\toprule", head, r"\midrule"]
        end = [r"\end{tabular}", rf"\end{{{table}}}"]
    if any("가" <= letter <= "힣" for line in body for letter in line):
        needs += ",kotex"
    return "\n".join([rf"% Needs \usepackage{{{needs}}}", *start, *body, r"\bottomrule", *end, ""])
