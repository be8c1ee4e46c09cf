"""Have pandas parse the table, check its rows, and convert the text that pandas leaves."""

import io
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import FitError
from lib.reading.files import MAX_CELLS, TOO_BIG, as_text, blocks, open_text, split
from lib.reading.layout import SEVERAL, Layout
from lib.reading.names import Column
from lib.reading.values import MISSING, convert, kind, left_out, refuse, values, warn, words

LONG = "There are more values on line {} than the table has columns. Name every column, and take "
LONG += "any commas or spaces out of the numbers."
PARSED = "iufM"  # the kinds of dtype that need no converting: integers, floats and dates
ISO = re.compile(r"\d{4}-\d\d-\d\d[ T\d:.]*")
SAME_DIGITS = bytes.maketrans(b"23456789", b"11111111")  # so that most rows look alike
AS_TYPED = {"keep_default_na": False, "skip_blank_lines": False, "index_col": False}
EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}


class Table:
    """The wanted `columns`, or all, by position. `keep` marks the lines that hold data."""

    def __init__(self, path: str | Path, wanted: list[Column], **hints: Any) -> None:
        if hints["decimal"] not in (None, ".", ",") or hints["clock"] not in (None, "m:s", "h:m"):
            raise FitError('decimal must be "." or ",", and clock must be "m:s" or "h:m".')
        file, hints["formats"] = open_text(Path(path).expanduser(), hints["sheet"])
        with file:
            self.layout = layout = Layout(file, wanted, hints["decimal"])
            self.line, self.footer, self.short = layout.start + 1, 0, list[int]()
            # One stray word makes pandas give up on a column. In blocks, it gives up on a piece.
            chunks = [self._read(block) for block in blocks(layout.file, 2_000_000, layout.start)]
        self.keep = pd.concat([chunk.pop("keep") for chunk in chunks])
        if len(self.short) > self.keep.sum() and layout.fewest > 2:
            raise FitError(f"Most rows are short, as line {self.short[0]} is. Write NA in gaps.")
        hints |= {"mark": layout.mark, "separator": layout.separator}
        self.columns = {i: self._join([c.pop(i) for c in chunks], i, hints) for i in layout.chosen}
        left_out(pd.Index(self.short, name="line"), "as too short to place the missing value")
        if self.footer:
            warn(f"Left out as a footer: {layout.place} {self.footer}, and any after it.")

    def _read(self, block: str) -> dict[int | str, pd.Series]:
        """Return a block's part of each column, with nothing in the rows that are no data."""
        layout, last = self.layout, self.layout.last
        chunk, raw, ends = self._parse(layout.comment.sub("", block) if "#" in block else block)
        chunk.index = pd.RangeIndex(self.line, self.line + len(chunk), name=layout.place)
        # pandas pads a short row and trims a long one, so look at any row that may be either.
        doubtful = pd.isna(chunk[last].to_numpy()) | (chunk[last].dtype.kind not in PARSED)
        if (after := chunk[last + 1]).count():
            doubtful |= after.isin([cell for cell in after.unique() if values([str(cell).strip()])])

        def line(n: int) -> bytes:
            return raw[ends[n] + 1 : ends[n + 1]].translate(SAME_DIGITS)

        keep = np.ones(len(chunk), bool)
        shape_of, is_summary = cache(self._shape), cache(self._is_summary)
        for n in [] if self.footer else np.flatnonzero(doubtful).tolist():
            shape = shape_of(line(n))
            keep[n] = shape == "data"
            if shape == "empty" and n + 1 < len(chunk) and is_summary(line(n + 1)):
                n, shape = n + 1, "words"
            if shape == "short":
                self.short.append(self.line + n)
            elif shape == "long":
                raise FitError(LONG.format(self.line + n))
            elif shape == "words":
                self.footer = self.line + n
                break
        if self.footer:
            keep &= chunk.index < self.footer
            below = chunk.loc[self.footer :, list(layout.chosen)].itertuples(index=False)
            if any(len(values(str(cell).strip() for cell in row)) > 1 for row in below):
                where = f"{layout.place} {self.footer} comes between"
                advice = "If that is a note, start it with #. If it is the header, name x and y."
                raise FitError(f"{SEVERAL.format(where)} {advice}")
        self.line += len(chunk)
        chunk = chunk if keep.all() else chunk[keep].reindex(chunk.index)
        return {i: chunk[i] for i in layout.chosen} | {"keep": pd.Series(keep, chunk.index)}

    def _is_summary(self, line: bytes) -> bool:
        """Say whether a line has a word in place of its first value, as "Mean,419" does."""
        return min(self.layout.full) in words(
            split(line.decode(), self.layout.separator).get(1, [])
        )

    def _shape(self, line: bytes) -> str:
        """Say whether a line is "empty", "words", "short", "long" or "data"."""
        layout, last = self.layout, self.layout.last
        row = split(line.decode(), layout.separator).get(1, [])
        if not row or words(row) & layout.full and not values(row) & layout.full:
            return "words" if row else "empty"
        cell = row[last] if last < len(row) else ""
        if kind(cell) != layout.kinds[last] and cell not in MISSING - {""}:
            # Without a header, or between spaces, a note that slides into a gap fills the row.
            slid = cell and (layout.separator == " " or not any(layout.names))
            if len(row) < layout.fewest or slid and not (layout.wanted and last in layout.chosen):
                return "short"
        return "long" if len(row) > layout.most and last + 1 in values(row) else "data"

    def _parse(self, block: str) -> tuple[pd.DataFrame, bytes, np.ndarray]:
        """Return a row for each line, the bytes that pandas read, and where each line ends."""
        layout, kinds, separator = self.layout, self.layout.chosen, self.layout.separator
        used = sorted({*kinds, layout.last, layout.last + 1})
        raw = f"{separator.join(map(str, range(used[-1] + 1)))}\n{block}".encode()
        ends = np.flatnonzero(np.frombuffer(raw, np.uint8) == ord("\n"))
        if (self.line + len(ends)) * layout.fewest > MAX_CELLS:
            raise FitError(TOO_BIG.format("has too many cells"))
        iso = [i for i in kinds if kinds[i] == "date" and ISO.fullmatch(layout.columns[i][0])]
        try:
            chunk = pd.read_csv(
                io.BytesIO(raw),
                sep=r"\s+" if separator == " " else separator,
                decimal=layout.mark or ("." if separator == "," else "\1"),  # in doubt, keep text
                usecols=used,
                dtype={i: object for i in kinds if kinds[i] != "number" and i not in iso} or None,
                na_values={i: [""] if kinds.get(i) == "text" else MISSING for i in used},
                parse_dates=[str(i) for i in iso],
                date_format="ISO8601",
                skipinitialspace='"' in block,
                low_memory=False,
                **AS_TYPED | EXACT,
            )
        except pd.errors.ParserError as error:
            raise FitError("The file has a quotation mark out of place.") from error
        if len(chunk) < len(ends) - 1:  # a quoted cell spans lines, so put its row on one
            rows = split(block, separator)
            flat = as_text((rows.get(n, []) for n in range(1, len(ends))), separator)
            return self._parse(flat.getvalue())
        chunk.columns = used
        return chunk, raw, ends

    def _join(self, pieces: list[pd.Series], i: int, hints: dict[str, Any]) -> pd.Series:
        """Join the pieces of a column, converting those that are still text."""
        name, holds, strict = self.layout.names[i] or i, self.layout.chosen[i], self.layout.wanted
        texts = [piece for piece in pieces if piece.dtype.kind not in PARSED]
        pieces = [piece for piece in pieces if piece.dtype.kind in PARSED]
        if texts:
            text = pd.concat(texts)
            stripped = [str(cell).strip() for cell in text.to_numpy(object, na_value="")]
            cells = pd.Series(stripped, text.index, object, name)
            cells = cells[~cells.isin({""} if holds == "text" else MISSING)]
            read = convert(cells, holds, hints).reindex(text.index)
            if len(unread := cells[read.isna()]) and strict:
                refuse(unread, f"is not a {holds}. Correct it, or skip the line with a #")
            pieces.append(read.astype(object).fillna(unread) if len(unread) else read)
        column = pd.concat(pieces).sort_index() if len(pieces) > 1 else pieces[0]
        column.index, column.name = self.keep.index, name
        if strict and holds == "number":
            column = column.astype(float)
            refuse(column[np.isinf(column.to_numpy())], "is not a number, or is too large")
        return column
