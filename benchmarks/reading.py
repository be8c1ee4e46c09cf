"""Time `lib.read_xy` beside `pandas.read_csv`, and compare their memory.

Run it with `python -m benchmarks.reading`. It prints a table of docs/performance.md.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lib
from benchmarks.timing import heading, ms, peak_megabytes, race, row

MILLION = 10**6
Reader = Callable[[Path], object]


def decay(n: int) -> pd.DataFrame:
    t = np.arange(n) / 1000
    y = 5 * np.exp(-3 * t / t[-1]) + np.random.default_rng(0).normal(0, 0.01, n)
    return pd.DataFrame({"t": t, "y": y.round(5)})


def converting(convert: Callable[[pd.Series], pd.Series]) -> Reader:
    return lambda path: pd.read_csv(path).assign(t=lambda table: convert(table.t))


def cases() -> Iterator[tuple[str, str, Reader]]:
    """Yield a description, the text of a file, and how pandas reads it."""
    for n in (100, 10_000, MILLION):
        yield f"{n:,} rows", decay(n).to_csv(index=False), pd.read_csv
    table = decay(MILLION)
    text = table.to_csv(index=False, sep=";", decimal=",")
    yield "10⁶ rows, decimal commas", text, partial(pd.read_csv, sep=";", decimal=",")
    gaps = table.assign(y=table.y.mask(table.index % 1000 == 5))
    yield "10⁶ rows, some values missing", gaps.to_csv(index=False), pd.read_csv
    rare = table.assign(z=table.y.where(table.index % 100 == 0))
    yield "10⁶ rows, last column mostly empty", rare.to_csv(index=False), pd.read_csv
    text = table.to_csv(index=False, lineterminator="\r\r\n")
    yield "10⁶ rows, each above an empty line", text, pd.read_csv
    text = table.assign(y=(table.y * 1e5).map("{:,.1f}".format)).to_csv(index=False)
    yield "10⁶ rows, grouped thousands", text, pd.read_csv
    yield "… with `thousands`", text, partial(pd.read_csv, thousands=",")
    yield "10⁶ rows and a footer", table.to_csv(index=False) + "End of run\n", pd.read_csv
    stamps = table.assign(t=pd.date_range("2025", periods=MILLION, freq="s"))
    text = stamps.to_csv(index=False)
    yield "10⁶ rows, ISO time stamps", text, pd.read_csv
    yield "… with `parse_dates`", text, partial(pd.read_csv, parse_dates=["t"])
    text = stamps.to_csv(index=False, date_format="%Y-%m-%dT%H:%M:%S+02:00")
    yield "… and a UTC offset", text, partial(pd.read_csv, parse_dates=["t"])
    clock = table.assign(t=[f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in range(MILLION)])
    text = clock.to_csv(index=False)
    yield "10⁶ rows, h:mm:ss", text, pd.read_csv
    yield "… with `to_timedelta`", text, converting(pd.to_timedelta)
    text = table.assign(t=[f"{s}s" for s in range(MILLION)]).to_csv(index=False)
    yield "10⁶ rows, `737s`", text, pd.read_csv
    yield "… with `to_timedelta`", text, converting(pd.to_timedelta)
    stamps.t += pd.Timedelta(days=12)  # so that the file shows which number is the day
    for name, spelling in {"day-first": "%d.%m.%Y %H:%M:%S", "US": "%m/%d/%Y %I:%M:%S %p"}.items():
        text = stamps.to_csv(index=False, date_format=spelling)
        yield f"10⁶ rows, {name} time stamps", text, pd.read_csv
        yield "… with `to_datetime`", text, converting(partial(pd.to_datetime, format=spelling))
    wide = decay(10).join(pd.DataFrame(np.random.default_rng(0).random((10, 2998))).round(4))
    yield "10 rows of 3,000 columns", wide.to_csv(index=False), pd.read_csv


def main() -> None:
    warnings.simplefilter("ignore")
    heading("File", "lib", "pandas", "Ratio", "lib's memory", "pandas's memory")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for description, text, peer in cases():
            path.write_text(text, encoding="utf-8")
            readers = partial(lib.read_xy, path, "t", "y"), partial(peer, path)
            ours, theirs = race(readers, rounds=9)
            peaks = (f"{peak_megabytes(read):.1f} MB" for read in readers)
            row(description, ms(ours), ms(theirs), f"{ours / theirs:.1f}", *peaks)


if __name__ == "__main__":
    main()
