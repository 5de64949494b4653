"""The files that other packages read for the module: Parquet and Feather by pyarrow, and workbooks by pandas."""

import re
import urllib.parse
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from tickfit import _core
from tickfit._errors import DataError

Format: TypeAlias = Literal["parquet", "feather", "dataset", "workbook"]
Batches: TypeAlias = tuple[Any, Iterator[Any]]  # pyarrow's schema, and its record batches

BUFFER_BYTES = 65_536  # for each column; without one, pyarrow holds a whole row group
CODE_BYTES = 4  # text that is spelt out takes more than this a row
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())
    except zipfile.BadZipFile:
        return False  # The module's own reader says what is wrong with it.


def _members(folder: Path) -> list[Path]:
    """A dataset's files. Its writers keep their own notes under names that begin with _ or a dot."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in found if not any(part[0] in "._" for part in path.relative_to(folder).parts)]


def format_of(path: Path) -> Format | None:
    """By content. None for whatever the module reads or refuses itself, such as text, a journal or a pipe."""
    try:
        if path.is_dir():
            return "dataset" if any(format_of(each) in ("parquet", "feather") for each in _members(path)) else None
        if str(path) == "-" or not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(8)
    except OSError:
        return None
    is_binary = any(byte < 32 and byte not in b"\t\r\n" for byte in start)
    if is_binary and start.startswith(b"PAR1"):
        return "parquet"
    if is_binary and start.startswith(b"ARROW1"):
        return "feather"
    return "workbook" if start.startswith(OLD_EXCEL) or (start.startswith(b"PK") and _is_workbook(path)) else None


def read_workbook(path: Path) -> pd.DataFrame:
    # Only an empty cell is missing: NA is a symbol.
    sheets = pd.read_excel(path, sheet_name=None, dtype=object, keep_default_na=False, na_values=[""])
    filled = {name: sheet for name, sheet in sheets.items() if not sheet.empty}
    if len(filled) > 1:
        names = ", ".join(map(repr, filled))
        raise DataError(f"the workbook has the sheets {names}; choose with pandas.read_excel, and give the frame")
    return next(iter(filled.values()), pd.DataFrame()).infer_objects()


def _coded_texts(file: Any) -> list[str]:
    """The columns of text that are stored as codes of a few values, as symbols are. They need not be spelt out."""
    import pyarrow

    if file.metadata.num_row_groups == 0:
        return []
    texts = {field.name for field in file.schema_arrow if field.type in (pyarrow.string(), pyarrow.large_string())}
    group = file.metadata.row_group(0)
    chunks = (group.column(place) for place in range(group.num_columns))
    coded = (each for each in chunks if each.total_uncompressed_size < CODE_BYTES * each.num_values)
    return [each.path_in_schema for each in coded if each.path_in_schema in texts]


def _parquet(path: Path, inputs: int) -> Batches:
    import pyarrow.parquet

    with_checks = {"buffer_size": BUFFER_BYTES, "pre_buffer": False, "page_checksum_verification": True}
    file = pyarrow.parquet.ParquetFile(path, **with_checks)
    if coded := _coded_texts(file):
        file = pyarrow.parquet.ParquetFile(path, metadata=file.metadata, read_dictionary=coded, **with_checks)
    rows = _core.rows_per_part(file.metadata.num_columns, inputs)
    return file.schema_arrow, file.iter_batches(rows, use_threads=False)


def _feather(path: Path) -> Batches:
    import pyarrow

    file = pyarrow.ipc.open_file(pyarrow.OSFile(str(path)))

    def batches() -> Iterator[Any]:
        for place in range(file.num_record_batches):
            batch = file.get_batch(place)
            batch.validate(full=True)  # A damaged offset would be followed.
            yield batch

    return file.schema, batches()


def _first_time(path: Path) -> list[int]:
    """The first value of the file's first column of times, or else of dates, if it has one."""
    import pyarrow

    schema, batches = batches_of(path)
    kinds = (pyarrow.types.is_timestamp, pyarrow.types.is_date)
    places = [place for is_kind in kinds for place, field in enumerate(schema) if is_kind(field.type)]
    batch = next(batches, None) if places else None
    return [] if batch is None else [time.value for time in batch.column(places[0]).drop_null()[:1]]


def _in_order(path: Path) -> tuple[list[int], list[int | str]]:
    """Writers may name files at random, so their first times come before their names, in which 9 is before 10."""
    words = re.split(r"([0-9]+)", str(path))
    return _first_time(path), [int(word) if place % 2 else word for place, word in enumerate(words)]


def _dataset(folder: Path, inputs: int) -> Batches:
    """The files one after another. A folder such as symbol=0700 gives a column, whose values stay text."""
    import pyarrow

    if any((folder / name).exists() for name in ("_delta_log", ".hoodie")):
        raise DataError("this table also keeps files that it has replaced; give a reader from the table's own library")
    files = _members(folder)
    if other := next((each for each in files if format_of(each) not in ("parquet", "feather")), None):
        raise DataError(f"{other.relative_to(folder)} is neither Parquet nor Feather; name the files to read")
    files.sort(key=_in_order)

    def keys_of(path: Path, stored: Any) -> dict[str, str | None]:
        pairs = (part.split("=", 1) for part in path.relative_to(folder).parent.parts if "=" in part)
        unstored = ((key, value) for key, value in pairs if key not in stored.names)
        return {key: None if value == HIVE_NULL else urllib.parse.unquote(value) for key, value in unstored}

    def spelt_out(field: Any) -> Any:
        return field.with_type(field.type.value_type) if pyarrow.types.is_dictionary(field.type) else field

    # One file may hold codes where another has texts.
    stored = pyarrow.schema(map(spelt_out, batches_of(files[0])[0]))
    first_keys = keys_of(files[0], stored)
    schema = pyarrow.schema([*stored, *(pyarrow.field(key, pyarrow.string()) for key in first_keys)])

    def batches() -> Iterator[Any]:
        for path in files:
            own, rows = batches_of(path, inputs)
            keys = keys_of(path, own)
            if own.names != stored.names or list(keys) != list(first_keys):
                raise DataError(f"{path} has other columns than {files[0]}; give the files as a list")
            cells = [pyarrow.scalar(value, pyarrow.string()) for value in keys.values()]
            for batch in rows:
                columns = [*batch.cast(stored).columns, *(pyarrow.repeat(cell, len(batch)) for cell in cells)]
                yield pyarrow.RecordBatch.from_arrays(columns, schema=schema)

    return schema, batches()


def batches_of(path: Path, inputs: int = 1) -> Batches:
    """The more inputs are open together, the shorter are the batches of each."""
    if path.is_dir():
        return _dataset(path, inputs)
    return _feather(path) if format_of(path) == "feather" else _parquet(path, inputs)
