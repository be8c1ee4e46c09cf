"""Tell values from words, and turn a column of text into numbers, durations or dates."""

import re
import warnings
from collections.abc import Iterable
from inspect import currentframe
from traceback import walk_stack
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import FitError, FitWarning

MISSING = {"", "-", "--", "—", "?", ".", "#N/A", "#DIV/0!", "NaN", "nan", "NAN"}
MISSING |= {"NA", "na", "N/A", "n/a", "NULL", "null", "None", "none"}
# pandas alone is too forgiving: it can read 1,5 as 15, and 7 as 7 ns. So a cell must match first.
NUMBER = {  # by decimal mark: 1,250.5 or 1.250,5, and a space or ' may group the thousands too
    ".": r"[+-]?(?=\.?\d)(\d*|[1-9]\d?\d?((,\d{3})+|([ ']\d{3})+))(\.\d*)?([eE][+-]?\d+)?",
    ",": r"[+-]?(\d+|[1-9]\d?\d?((\.\d{3})+|([ ']\d{3})+))(,\d+)?([eE][+-]?\d+)?",
}
CLOCK = r"\d{1,6}:\d\d?(:\d\d?)?([.,]\d+)? ?([AaPp][Mm])?"  # 1:30, 0:14:16.5, 2:15 PM
SPAN = r"\d+(\.\d+|,\d\d?)? ?([mµun]?s|sec(ond)?s?|min(ute)?s?|h|h(ou)?rs?|d|days?) ?"  # 737s
DURATION = rf"-?((\d+ days?,? )?{CLOCK}|({SPAN})+)"  # also 1 h 30 min, and 1 day, 2:00:00
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
ZONE = r" ?(Z|UTC|[+-]\d[\d:]+)"
DATE = (
    r"(?i:([a-z]+,? )?(\d{4}[-/]\d\d|\d{4}[-/.]\d\d?[-/.]\d\d?"  # 2025-04, Thu 2025-04-03
    rf"|{MONTH}[- ](\d\d?[a-z]*,? )?\d{{4}}"  # April 3, 2025
    rf"|(\d\d?[-/.]\d\d?[-/.]|\d\d?[a-z.]*[- /]{MONTH},?[- /])(\d\d)?\d\d)"  # 3/4/25, 3 Apr 2025
    rf"(,?[ T]+{CLOCK}({ZONE})?)?)"  # and a time of day
)
VALUE = re.compile(
    f"(?P<number>{NUMBER['.']}|{NUMBER[',']})|(?P<date>{DATE})|(?P<duration>{DURATION})"
)
NUMERAL = re.compile(rf"[-+<>~]?[.,]?\d.*|{DATE}")  # a value, even a spoilt one such as "12 mg"


def kind(cell: str) -> str:
    return str(value.lastgroup) if (value := VALUE.fullmatch(cell)) else "text"


def values(cells: Iterable[str]) -> set[int]:
    """Return the positions of the cells that hold values."""
    return {i for i, cell in enumerate(cells) if VALUE.fullmatch(cell)}


def words(cells: Iterable[str]) -> set[int]:
    return {i for i, cell in enumerate(cells) if not (cell in MISSING or NUMERAL.fullmatch(cell))}


def refuse(cells: pd.Series, reason: str) -> None:
    """Raise an error about the first of these cells, if there are any."""
    if len(cells):
        place = f"On {cells.index.name} {cells.index[0]}, {str(cells.iloc[0])[:60]!r}"
        raise FitError(f"{place} in column {cells.name!r} {reason}.")


def warn(message: str) -> None:
    """Give a warning that points to the line that called the reader."""
    callers = [frame.f_globals.get("__package__") for frame, _ in walk_stack(currentframe())]
    warnings.warn(message, FitWarning, stacklevel=callers.count(__package__) + 1)


def left_out(lines: pd.Index, why: str) -> None:
    if len(lines):
        listed = ", ".join(f"{lines.name} {n}" for n in lines[:20])
        more = f" and {len(lines) - 20} more" if len(lines) > 20 else ""
        warn(f"Left out {why}: {listed}{more}.")


def decimal_mark(cells: Iterable[str]) -> str:
    """Return the mark that makes numbers of more of these cells, or "" if it is a tie."""
    text = "\n".join(cells)
    point, comma = (re.subn(f"(?m)^{NUMBER[mark]}$", "", text)[1] for mark in ".,")
    return "" if point == comma else "." if point > comma else ","


def convert(cells: pd.Series, kind: str, hints: dict[str, Any]) -> pd.Series:
    """Return the values of the cells that hold this kind."""
    if kind == "number":
        return _numbers(cells, hints["decimal"], hints["mark"], hints["separator"])
    if kind == "duration":
        return _durations(cells, hints["clock"], hints["formats"])
    return _dates(cells, hints["dayfirst"]) if kind == "date" else cells


def _numbers(cells: pd.Series, decimal: str | None, shown: str, separator: str) -> pd.Series:
    """Read numbers, with the mark `shown` by the sample or given as `decimal`, if there is one."""
    advice = 'Say which is the decimal mark with decimal="." or decimal=","'
    shown = shown or (decimal_mark(cells) if separator != "," else "")  # later lines may show it
    mark, other = ",." if shown == "," else ".,"
    either = cells[cells.str.fullmatch(r"[+-]?[1-9]\d?\d?[.,]\d{3}")]  # 1.250
    if len(either) and not decimal:
        doubt = either.str.contains(other, regex=False)
        if shown:  # 1,250 among 2.5 and 0.6 may be a slip, unless the column has a 1,250.5 too
            doubt &= mark in "".join(cells) and not cells.str.contains("[.,].*[.,]").any()
        else:  # 1.250 may be thousands in a comma country, or above 987
            doubt |= separator == ";" or separator != "," and cells.str.fullmatch(r"\d{2,3}").any()
        refuse(either[doubt], f"is ambiguous: a fraction, or thousands? {advice}")
    good = cells.str.fullmatch(NUMBER[mark])
    odd = cells[~good]
    refuse(odd[odd.str.fullmatch(NUMBER[other])], f"has another decimal mark. {advice}")
    plain = str.maketrans(mark, ".", f" '{other}")
    return cells[good].map(lambda cell: float(cell.translate(plain))).astype(float)


def _durations(cells: pd.Series, clock: str | None, formats: bytes) -> pd.Series:
    """Read durations. `formats` are those of a workbook's cells."""
    if not formats and re.fullmatch(r"(?:\d{1,6}:\d\d:\d\d\n)++", "\n".join([*cells, ""])):
        seconds = np.loadtxt(cells, int, delimiter=":", ndmin=2) @ [3600, 60, 1]  # the quick way
        return pd.Series(seconds.astype("m8[s]"), cells.index, "m8[ns]")
    cells = cells.replace("0", "0:00:00")  # the one time that needs no unit
    cells = cells[cells.str.fullmatch(DURATION)]
    times = pd.to_timedelta(cells.map(_respell).astype(object), errors="coerce")
    short = cells.str.fullmatch(r"-?\d+:\d+")
    # A spreadsheet stores a typed 1:30 as 1:30:00. It hides the :00, but only below 24:00.
    shows_h_m = re.search(rb'(?i)Id="20"|h:mm(;@)?"', formats)
    shows_m_s = re.search(rb'(?i)Id="4[57]"|"\[?mm\]?:ss', formats)
    if (formats and not shows_m_s) if clock else shows_h_m:
        short |= cells.str.endswith(":00").all()
    if not clock:
        refuse(cells[short], 'is ambiguous. Pass clock="m:s" for minutes and seconds, or "h:m"')
    if clock == "m:s" and short.any():
        return times.mask(short | cells.str.fullmatch(r"[2-9]\d:\d\d:00"), times / 60)
    return times


def _respell(time: str) -> str:
    """Write a time as pandas reads it: in three parts, on a 24-hour clock, with a point."""
    if parts := re.fullmatch(r"(\d+)(:.*?) ?([ap])m", time.lower()):
        time = f"{int(parts[1]) % 12 + 12 * (parts[3] == 'p')}{parts[2]}"
    sign, time = "-" * time.startswith("-"), re.sub(r",(?=\d)", ".", time.lstrip("-"))
    time = re.sub(r"d\b", "days", re.sub(r"(sec|min|hr)s", r"\1", time))
    if time.count(":") == 1:  # 1:30 is hours and minutes for now, but 1:30.5 is not
        time = f"0:{time}" if "." in time else f"{time}:00"
    return sign + time


def _dates(cells: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Read dates, with day and month in the same order all the way down."""
    cells = cells[cells.str.fullmatch(DATE)]
    short = r"(?m)^(\d\d?[-/. ]+\w+[-/. ]+)"  # what comes before a year that is last
    text, lengthened = re.subn(rf"{short}(\d\d)\b", r"\g<1>20\2", "\n".join(cells))
    if lengthened:
        refuse(cells[cells.str.match(rf"{short}[4-9]\d\b")], "has a two-digit year. Write all four")
        warn("Two-digit years were read as 20yy, and last.")
    numeric = r"(?m)^(?:[A-Za-z]+,? )?(\d\d?)[-/.](\d\d?)[-/.](\d{4})"  # 3/4/2025
    pairs = {(int(date[1]), int(date[2])) for date in re.finditer(numeric, text)}
    if dayfirst is None:
        dayfirst = all(second <= 12 for _, second in pairs)
        if any(first != second for first, second in pairs) and max(map(max, pairs)) <= 12:
            either = cells[~cells.str.match(r"\d+\.")]  # 03.04.2025 has one order everywhere
            refuse(either, "is ambiguous. Pass dayfirst=True, or False for month first")
    day, month = (1, 2) if dayfirst else (2, 1)
    text = re.sub(numeric, lambda date: f"{date[3]}-{date[month]}-{date[day]}", text)
    text = re.sub(r"(:\d\d),(?=\d)", r"\1.", text)  # a decimal comma in the seconds
    zones = set(re.findall(rf"(?m):\d[\d:.APMapm ]*?(?:{ZONE})?$", text))
    if "" in zones and len(zones) > 1:
        raise FitError(f"Only some of the times in column {cells.name!r} have a UTC offset.")
    times = pd.to_datetime(text.splitlines(), format="mixed", errors="coerce", utc=True)
    zone = "UTC" if len(zones) > 1 else pd.Timestamp(f"2000-01-01 00:00{''.join(zones)}").tz
    return pd.Series(times.tz_convert(zone), cells.index)
