"""A file as users really save it gives the result of a clean one, or a message that names the cause."""

import datetime as dt
import gzip
import lzma
import random
import zipfile

import pytest
from harness import replay, tickfit

random.seed(1)
DAYS = [dt.date(2021, 1, 1) + dt.timedelta(days) for days in range(300)]
PRICES = [round(1000 + 30 * random.gauss(0, 1), 2) for _ in DAYS]


def table(header="Date,Close", row=lambda day, price: f"{day},{price}"):
    return "\n".join([header, *map(row, DAYS, PRICES)]) + "\n"


def european(price):
    return f"{price:,.2f}".translate(str.maketrans(",.", ".,"))


def epoch(day):
    return (day - dt.date(1970, 1, 1)).days * 86400


def fitted(path, content, *flags):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return replay(path, "--fit", "density", "--every", 20, "--name", "X", *flags)


CLEAN = table()
LINES = CLEAN.splitlines()
RESAVED = {
    "semicolons": table("Datum;Kurs", lambda day, price: f"{day:%d.%m.%Y};{european(price)}"),
    "tabs": table("<DATE>\t<TIME>\t<CLOSE>", lambda day, price: f"{day:%Y.%m.%d}\t00:00:00\t{price}"),
    "quotes": table('"date","price"', lambda day, price: f'"{day:%b %d, %Y}","${price:,.2f}"'),
    "month first": table(row=lambda day, price: f"{day.month}/{day.day}/{day:%y},{price}"),
    "day first": table(row=lambda day, price: f"{day:%d/%m/%Y}, {price} "),
    "packed dates": table(row=lambda day, price: f"{day:%Y%m%d},{price},"),
    "spreadsheet days": table(row=lambda day, price: f"{epoch(day) // 86400 + 25569},{price}"),
    "epoch ms": table("timestamp,value", lambda day, price: f"{epoch(day) * 1000},{price}"),
    "index column": table(",Date,Close,Volume", lambda day, price: f"{DAYS.index(day)},{day},{price},7"),
    "title": "Prices, daily\nSource,Nobody\n\n" + CLEAN,
    "three headers": table("Price,Close\nTicker,ABC\nDate,"),
    "blank rows": "\n,\n".join(LINES) + "\n\n",
    "missing marks": CLEAN.replace("\n2021-02-01", "\n2021-02-01,.\n2021-02-01,null\n2021-02-01"),
    "header again": "\n".join([*LINES[:100], LINES[0], *LINES[100:]]),
    "repeated row": "\n".join([*LINES[:100], *LINES[99:]]),
    "newest first": "\n".join([LINES[0], *LINES[:0:-1]]),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.fixture
def expected(tmp_path):
    return fitted(tmp_path / "clean.csv", CLEAN)


@pytest.mark.parametrize("way", RESAVED)
def test_resaving_changes_no_estimate(tmp_path, expected, way):
    assert expected[-1]["n"] == len(DAYS)
    assert fitted(tmp_path / "resaved", RESAVED[way]) == expected


def test_a_zip_and_standard_input(tmp_path):
    (tmp_path / "series.csv").write_text(CLEAN)
    with zipfile.ZipFile(tmp_path / "series.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", CLEAN)
    shown = tickfit("replay", tmp_path / "series.csv").stdout
    assert tickfit("replay", tmp_path / "series.zip").stdout == shown
    assert tickfit("replay", "-", stdin=RESAVED["gzip"]).stdout == shown


@pytest.mark.parametrize("text", [table("price", lambda _, price: european(price)), table("", lambda _, p: str(p))])
def test_a_single_column_is_a_series_of_bars(tmp_path, expected, text):
    assert fitted(tmp_path / "column.txt", text)[-1]["params"] == expected[-1]["params"]


def test_a_wide_file_has_a_symbol_in_each_column(tmp_path, expected):
    (tmp_path / "wide.csv").write_text(table("Date,T,MSFT", lambda day, price: f"{day},{-price},{price}"))
    flags = [tmp_path / "wide.csv", "--fit", "density", "--every", 20]
    assert {estimate["series"] for estimate in replay(*flags)} == {"T", "MSFT"}
    assert [each["params"] for each in replay(*flags, "--price", "msft")] == [each["params"] for each in expected]


@pytest.mark.parametrize(
    ("header", "prices"),
    [("last,qty,value", "last"), ("price,open,close", "price"), ("AAPL,LOW,MSFT", "AAPL | LOW | MSFT")],
)
def test_the_price_is_told_from_its_neighbours(tmp_path, header, prices):
    (tmp_path / "a.csv").write_text(table(f"Date,{header}", lambda day, price: f"{day},{price},1,2"))
    assert f"price = {prices}\n" in tickfit("replay", tmp_path / "a.csv").stderr


def test_overlapping_files_in_different_units_merge_by_time(tmp_path, expected):
    rows = list(zip(DAYS, PRICES, strict=True))
    for name, unit, part in [("X-2021-05-01.csv", 10**6, rows[120:]), ("X-2021-01-01.csv", 10**3, rows[:150])]:
        (tmp_path / name).write_text("time,price\n" + "".join(f"{epoch(d) * unit},{p}\n" for d, p in part))
    files = sorted(tmp_path.glob("X-*"), reverse=True)
    assert replay(*files, "--fit", "density", "--every", 20) == expected
    assert "30 repeated" in tickfit("replay", *files).stderr


@pytest.mark.parametrize("header", ["time,open,close", "t,v,c", "Datetime,Volume,Close"])
def test_a_bar_is_not_used_before_it_ends(tmp_path, header):
    rows = "".join(f"2024-01-02 09:{minute}:00,1,{minute}\n" for minute in range(30, 40))
    assert fitted(tmp_path / "bars.csv", header + "\n" + rows)[-1]["time"] == "2024-01-02T09:40:00Z"


def test_malformed_rows_are_skipped_and_shown_with_their_lines(tmp_path, expected):
    junk = ["2021-01-01,cheap", "soon,1", "2021-01-02,1,001.5", "2021-01-02", '2021-01-02,"1', "2021-01-02,inf"]
    path = tmp_path / "junk.csv"
    assert fitted(path, "\n".join([LINES[0], junk[0], *LINES[1:3], *junk[1:], *LINES[3:]])) == expected
    log = tickfit("replay", path).stderr
    assert "6 malformed" in log
    assert "junk.csv:2: the price is not a number: 2021-01-01,cheap" in log
    assert "junk.csv:5: not a time" in log


AMBIGUOUS_DATES = "date,price\n01/02/2024,1\n01/03/2024,2\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("time,price\n", "no row holds a price"),
        ("time,price\n1,x\n2,y\n", "bad.csv:2: the price is not a number"),
        (bytes(range(256)) * 9, "bad.csv"),
        ("1706711400,1.5,3\n1706711401,1.6,2\n", "--time 1 --price 2"),
        (AMBIGUOUS_DATES, "bad.csv:2: '01/02/2024' may have the day or the month first; give --dates"),
        ("time;price\n1;1,234\n2;1,235\n", "give --decimal"),
        ("time,price\n1,1,5\n2,1,6\n", "the header has 2 columns but the rows have 3"),
        ("time,price\n09:30:00,1\n", "--date"),
        ("time,who,price\n" + "".join(f"{i},A,1\n{i},B,50\n" for i in range(9)), "give --symbol 2"),
        ("date,price\n200102,1\n200103,2\n", "give --time-format"),
        ("Time,price\n45366.1,1\n45366.2,2\n", "give --time-format"),
        (
            "date,id,close\n" + "".join(f"2024-01-1{i},{j},{j}\n" for i in range(9) for j in (1, 2)),
            "several prices for a day",
        ),
        (RESAVED["gzip"][:-200], "damaged or cut short"),
        ("time,price\n1," + "1" * 9 * 2**20, "bad.csv:2: the line is longer than the limit"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_an_error_and_leaves_the_output_alone(tmp_path, content, message):
    (tmp_path / "bad.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    (tmp_path / "out.csv").write_text("earlier")
    assert message in tickfit("replay", tmp_path / "bad.csv", "-o", tmp_path / "out.csv", code=1).stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_the_order_of_day_and_month_comes_from_a_flag_or_from_late_in_the_file(tmp_path):
    assert fitted(tmp_path / "a.csv", AMBIGUOUS_DATES, "--dates", "day-first")[-1]["as_of"].startswith("2024-03-01")
    rows = "date,price\n" + "".join(f"01/02/2024 10:{i // 60:02}:{i % 60:02},{i}\n" for i in range(3000))
    assert fitted(tmp_path / "b.csv", rows + "01/13/2024 10:00:00,1\n")[0]["as_of"].startswith("2024-01-02")


def test_a_missing_file_is_named(tmp_path):
    assert "none.csv: No such file" in tickfit("replay", tmp_path / "none.csv", code=1).stderr
