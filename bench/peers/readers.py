"""Write the same ticks in each form that tickfit reads, and time pyarrow on those that it reads too.

Usage: readers.py FOLDER   Prints CSV: file,records,nanoseconds a record (one thread, CPU time, best of three).
pyarrow is told the columns' types, and parses the times, as tickfit does. A file that needs a layout is named after it.
"""

import gzip
import lzma
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.json

RECORDS = 1_000_000


def read_csv(path: Path, time_type: pa.DataType) -> None:
    types = {"time": time_type, "symbol": pa.string(), "price": pa.float64()}
    options = pyarrow.csv.ConvertOptions(column_types=types)
    pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=False), convert_options=options)


def read_json(path: Path) -> None:
    schema = pa.schema({"time": pa.timestamp("ns"), "symbol": pa.string(), "price": pa.float64()})
    options = pyarrow.json.ParseOptions(explicit_schema=schema)
    pyarrow.json.read_json(path, pyarrow.json.ReadOptions(use_threads=False), options)


def seconds_of(read: Callable[[Path], None], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(folder: Path) -> None:
    random = np.random.default_rng(1)
    micros = 1_767_261_600_000_000 + np.cumsum(random.integers(1, 20_000, RECORDS))
    stamps = np.datetime_as_string(micros.astype("datetime64[us]")).tolist()
    symbols = [f"S{number:02}" for number in random.integers(0, 20, RECORDS)]
    prices = np.round(100 + random.standard_normal(RECORDS), 3).tolist()

    def lines(form: str, header: str = "") -> bytes:
        rows = zip(micros.tolist(), stamps, symbols, prices, strict=True)
        return (header + "".join(form.format(us=u, ms=u // 1000, t=t, s=s, p=p) + "\n" for u, t, s, p in rows)).encode()

    def with_text_times(path: Path) -> None:
        read_csv(path, pa.timestamp("ns"))

    header = "time,symbol,price\n"
    text_times = lines("{t},{s},{p}", header)
    with zipfile.ZipFile(folder / "text-times.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ticks.csv", text_times)
    files: dict[str, tuple[bytes, Callable[[Path], None] | None]] = {
        "epoch-times.csv": (lines("{us}000,{s},{p}", header), lambda path: read_csv(path, pa.int64())),
        "text-times.csv": (text_times, with_text_times),
        "quoted.csv": (lines('"{t}","{s}","{p}"', header), with_text_times),
        "ticks.jsonl": (lines('{{"time":"{t}","symbol":"{s}","price":{p}}}'), read_json),
        "text-times.csv.gz": (gzip.compress(text_times, 6), with_text_times),
        "text-times.csv.zst": (pa.compress(text_times, "zstd", asbytes=True), with_text_times),
        "text-times.csv.xz": (lzma.compress(text_times, preset=1), None),
        "text-times.zip": ((folder / "text-times.zip").read_bytes(), None),
        "utf-16.csv": (text_times.decode().encode("utf-16"), None),
        "decimal-commas.csv": (text_times.translate(bytes.maketrans(b",.", b";,")), None),
        "binance-klines": (lines("{ms},{p},{p},{p},{p},138.066,{ms},5480272.44,2483,83.181,3301778.32,0"), None),
        "binance-ws": (
            lines('{us} {{"stream":"x@trade","data":{{"e":"trade","s":"{s}","p":"{p}","q":"1","T":{ms}}}}}'),
            None,
        ),
    }
    for name, (content, read) in files.items():
        (folder / name).write_bytes(content)
        best = min(seconds_of(read, folder / name) for _ in range(3)) * 1e9 / RECORDS if read else ""
        print(f"{name},{RECORDS},{best}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
