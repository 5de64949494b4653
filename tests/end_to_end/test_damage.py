"""Damage is an error, a format that cannot be read is named, and no output destroys another file."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from harness import DATA, START, TICKFIT, needs_data, tickfit

RANDOM = random.Random(14)
ROWS = [(START + second, round(RANDOM.gauss(100, 1), 2)) for second in range(9000)]
NOTES = b"".join(b"Gap of %d seconds\n" % RANDOM.randrange(9999) for _ in range(3000))


def as_csv(rows):
    return ("time,price\n" + "".join(f"{time},{price}\n" for time, price in rows)).encode()


TEXT = as_csv(ROWS)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def gz(content):
    return gzip.compress(content, mtime=0)


def zstd(content, *flags):
    if not shutil.which("zstd"):
        pytest.skip("the zstd command is not there")
    return subprocess.run(["zstd", "-c", *flags], input=content, capture_output=True, check=True).stdout


def in_frames(compress):
    return lambda: compress(TEXT[:70001]) + compress(b"") + compress(TEXT[70001:])


WITH_NOTES = {"README": NOTES, "X.csv": TEXT, "X.txt": NOTES}
PACKINGS = {
    "gzip": in_frames(gz),
    "zstd": in_frames(zstd),
    "zstd --long": lambda: zstd(TEXT, "--long=31"),
    "xz": in_frames(lzma.compress),
    "bzip2": in_frames(bz2.compress),
    "zip": lambda: zipped(WITH_NOTES),
    "stored zip": lambda: zipped(WITH_NOTES, zipfile.ZIP_STORED),
    "zip.gz": lambda: gz(zipped(WITH_NOTES)),
    "tar.gz": lambda: gz(tarred(WITH_NOTES)),
    "tar.xz": lambda: lzma.compress(tarred(WITH_NOTES)),
    "gzip in a tar": lambda: tarred({"._X.csv.gz": b"x", "X.csv.gz": gz(TEXT)}),
}
FLAGS = ["--name", "X", "--fit", "ou", "--step", "tick", "--every", "1000", "--format", "csv"]


def run_on(path, content, *flags):
    path.write_bytes(content)
    return subprocess.run([TICKFIT, "replay", path, *FLAGS, *flags], capture_output=True, timeout=60, check=False)


@pytest.fixture(scope="module")
def clean():
    return tickfit("replay", "-", *FLAGS, stdin=TEXT).stdout.encode()


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_file_or_pipe_gives_what_the_text_does(tmp_path, clean, packing):
    packed = PACKINGS[packing]()
    assert run_on(tmp_path / "packed", packed).stdout == clean
    assert tickfit("replay", "-", *FLAGS, stdin=packed).stdout.encode() == clean


@pytest.mark.parametrize("packing", PACKINGS)
def test_no_flipped_bit_or_cut_changes_a_result_in_silence(tmp_path, clean, packing):
    packed, chance = PACKINGS[packing](), random.Random(packing)
    end = len(packed.rstrip(b"\0"))
    refused = 0
    for place in [*chance.sample(range(end), 25), *range(end - 5, end)]:
        damaged = bytearray(packed)
        damaged[place] ^= 1 << chance.randrange(8)
        done = run_on(tmp_path / "flipped", damaged)
        refused += done.returncode == 1
        assert done.returncode == 1 or (done.returncode, done.stdout) == (0, clean), place
    assert refused >= 22  # A few bits, such as those of a file's date, have no check.
    for size in [*chance.sample(range(600, end), 8), end - 1]:
        done = run_on(tmp_path / "cut", packed[:size])
        assert (done.returncode, b"damaged or cut short" in done.stderr) == (1, True), size


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gz(TEXT) + b"1,2\n", "other bytes follow"),
        (bz2.compress(TEXT) + b"1,2\n", "other bytes follow"),
        (tarred({"X.csv": TEXT}) * 2, "other bytes follow"),
        (tarred(WITH_NOTES).split(b"X.txt")[0], "no end mark"),
        (zipped(WITH_NOTES, zipfile.ZIP_STORED).replace(b"Gap", b"Gip", 1), "damaged"),
        (b"Gip".join(zipped(WITH_NOTES, zipfile.ZIP_STORED).rsplit(b"Gap", 1)), "damaged"),
        (gz(tarred({"A.csv": TEXT, "B.csv": TEXT})), "2 data files (A.csv, B.csv)"),
        (zipped({"A.txt": TEXT, "B.txt": TEXT}), "2 data files (A.txt, B.txt)"),
        (zipped({}), "no data file"),
        (zipped({"a.zip": zipped({"X.csv": TEXT})}), "another archive"),
        (gz(b"PAR1\x15\x04" + bytes(99)), "a Parquet file"),
        (gz(b"ARROW1\0\0" + bytes(99)), "scripts/build-arrow"),
        (zipped({"docProps/app.xml": b"<a/>", "xl/workbook.xml": b"<a/>"}), "save the sheet as CSV"),
        (zipped({"mimetype": b"", "content.xml": b"<a/>"}), "(ods)"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "(xls)"),
        (gz(b"DBN\x02" + bytes(99)), "Databento"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5"),
        (pickle.dumps(ROWS), "pickle"),
        (b"SQLite format 3" + bytes(99), "SQLite"),
        (zipped({"a.npy": b"\x93NUMPY\x01" + bytes(99)}), "NumPy"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(99), "7z"),
        (b"Rar!\x1a\x07" + bytes(99), "rar"),
        (b"\x04\x22\x4d\x18" + bytes(99), "lz4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    done = run_on(tmp_path / "file", content)
    assert (done.returncode, message in done.stderr.decode()) == (1, True), done.stderr


@needs_data
@pytest.mark.parametrize(("name", "message"), [("SPX.xlsx", "workbook"), ("databento-mbp1.dbn.zst", "DBN")])
def test_real_binary_files_are_named(name, message):
    assert message in tickfit("inspect", DATA / "binary" / name, code=1).stderr


def test_a_symbol_is_not_taken_for_a_formats_mark():
    text = "".join(f"DBN,{time},{price}\n" for time, price in ROWS).encode()
    assert "9,000 ticks" in tickfit("replay", "-", "--symbol", 1, "--time", 2, "--price", 3, stdin=text).stderr


def test_a_secret_key_is_never_shown(tmp_path):
    tickfit("keygen", tmp_path / "key")
    (tmp_path / "key.gz").write_bytes(gz((tmp_path / "key").read_bytes()))
    (tmp_path / "pem").write_text("-----BEGIN EC PRIVATE KEY-----\nnotARealKey\n-----END EC PRIVATE KEY-----\n")
    (data := tmp_path / "X.csv").write_bytes(TEXT)
    for key in (tmp_path / "key", tmp_path / "pem"):
        for args, code in [
            (["inspect", key], 1),
            (["inspect", tmp_path / "key.gz"], 1),
            (["replay", data, "--actions", key], 1),
            (["replay", data, "-c", key], 2),
            (["replay", data, "--layout", key], 2),
        ]:
            done = tickfit(*args, code=code)
            assert (done.stdout + done.stderr).endswith("holds a secret key, so it is neither read nor shown\n")


ARRAYS = [[time, 1, 2, 3, price, 'a "],[{\\'] for time, price in ROWS]
OBJECTS = [{"time": time, "price": price, "tags": [1, {}]} for time, price in ROWS]
DOCUMENTS = {
    "arrays": json.dumps(ARRAYS),
    "pretty arrays": json.dumps(ARRAYS, indent=2).replace("\n", "\r\n"),
    "longer than a line may be": json.dumps([[*row, "x" * 1000] for row in ARRAYS]),
    "arrays, one on each line": "[" + ",\n".join(map(json.dumps, ARRAYS)) + "]\n",
    "lines of arrays": "\n".join(map(json.dumps, ARRAYS)),
    "objects": json.dumps(OBJECTS) + "\n",
    "pretty objects": json.dumps(OBJECTS, indent="\t"),
    "pretty objects in turn": "".join(json.dumps(each, indent=1) for each in OBJECTS),
}


@pytest.mark.parametrize("form", DOCUMENTS)
def test_a_json_document_is_read_by_its_elements(tmp_path, clean, form):
    fields = ["--time", "/0", "--price", "/4"] if "objects" not in form else []
    for encoding in ("utf-8", "utf-16"):
        assert run_on(tmp_path / "X.json", DOCUMENTS[form].encode(encoding), *fields).stdout == clean
    if form != "lines of arrays":
        done = run_on(tmp_path / "X.json", DOCUMENTS[form].rstrip()[:-1].encode(), *fields)
        assert (done.returncode, b"not closed" in done.stderr) == (1, True)


def test_json_lines_that_hold_arrays_of_records_stay_lines(tmp_path, clean):
    text = "\n".join(json.dumps([each]) for each in OBJECTS).encode()
    assert run_on(tmp_path / "X.json", text, "--time", "/0/time", "--price", "/0/price").stdout == clean


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_quoted_cell_may_hold_line_breaks_and_a_stray_quote_costs_one_row(tmp_path, clean, end):
    notes = ['"two\nlines"', "plain", '"a ""b"",\n\nc, d, e"', "plain", "plain"]
    rows = ['time,"the\nnote",price', *(f"{time},{notes[time % 5]},{price}" for time, price in ROWS)]
    rows[-1] = f'{ROWS[-1][0]},"at\nthe end",{ROWS[-1][1]}'
    rows[5000:5000] = [f'{START},"stray,1', f'{START},5",x']
    rows.insert(7000, f'{START},"stray,2')
    text = "\n".join(rows)
    done = run_on(tmp_path / "X.csv", text.replace("\n", end).encode())
    assert done.stdout == clean
    assert b"3 malformed" in done.stderr
    for stray in ("stray,1", "stray,2"):
        line = text[: text.index(stray)].count("\n") + 1
        assert f"X.csv:{line}:" in done.stderr.decode()


def trades():
    chance, price = random.Random(6), 5000
    for number in range(5000):
        price += chance.choice([-1, 0, 0, 1])
        yield START + number // 100, price / 100


@pytest.mark.parametrize(
    ("parts", "repeated"),
    [
        ([(0, 2550), (2550, 5000)], 0),
        ([(0, 2501), (2501, 5000)], 0),
        ([(0, 50), (50, 5000)], 0),
        ([(0, 2520), (2520, 2560), (2560, 5000)], 0),
        ([(0, 2600), (2500, 5000)], 100),
        ([(0, 2580), (2520, 5000)], 60),
        ([(0, 2550), (2000, 5000)], 550),
        ([(0, 5000), (0, 5000), (0, 5000)], 10000),
    ],
)
def test_files_cut_within_a_second_give_each_trade_once(tmp_path, parts, repeated):
    rows = list(trades())
    whole = tickfit("replay", "-", *FLAGS, stdin=as_csv(rows)).stdout
    files = [tmp_path / f"{number}.csv" for number in range(len(parts))]
    for file, (start, end) in zip(files, parts, strict=True):
        file.write_bytes(as_csv(rows[start:end]))
    for order in (files, files[::-1]):
        done = tickfit("replay", *order, *FLAGS)
        assert done.stdout == whole
        assert f"{repeated:,} repeated" in done.stderr if repeated else "repeated" not in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "X.csv -o new --alert-log ./new",
        "X.csv --scores new --report dangling",
        "X.csv -o old --report link",
        "X.csv -o hard",
        "- -o X.csv < X.csv",
        "X.csv >> X.csv",
        "X.csv --alert-log old >> old",
        "X.csv -c empty.toml -o empty.toml",
        "X.csv --layout empty.toml --scores empty.toml",
        "X.csv --actions old -o link",
        "J -o J/0000000001.tfj",
    ],
)
def test_no_output_replaces_an_input_or_another_output(tmp_path, line):
    (tmp_path / "J").mkdir()
    files = {"X.csv": TEXT, "old": b"date,symbol,ratio\n", "empty.toml": b"# none\n", "J/0000000001.tfj": b"x"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "link").symlink_to("old")
    (tmp_path / "dangling").symlink_to("new")
    (tmp_path / "hard").hardlink_to(tmp_path / "X.csv")
    done = subprocess.run(["sh", "-c", f'"$0" replay {line}', TICKFIT], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, b" would " in done.stderr) == (2, True), done.stderr
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
    assert not (tmp_path / "new").exists()


def test_outputs_may_share_a_device():
    assert "9,000 ticks" in tickfit("replay", "-", "-o", "/dev/null", "--alert-log", "/dev/null", stdin=TEXT).stderr


def test_a_symbols_own_apostrophe_is_guarded_too():
    assert "\n\"''@ES\"," in tickfit("replay", "-", "--name", "'@ES", "--format", "csv", stdin=TEXT).stdout


def test_settings_that_match_nothing_are_named(tmp_path):
    (data := tmp_path / "AAA.csv").write_bytes(TEXT)
    (config := tmp_path / "a.toml").write_text(
        '[series.aaa]\ntransform = "log"\n[series."A*"]\nwindow = 999\n[[inputs]]\nfile = "*.tsv"\nzone = "UTC"\n'
    )
    log = tickfit("replay", data, "-c", config, "--symbols", "AAA,B*").stderr
    assert "no symbol that is read matches --symbols B*, [series.aaa];" in log
    assert "a.toml:5: [[inputs]] for *.tsv matches no file" in log
    assert "matches" not in tickfit("replay", data, "--symbols", "A*").stderr
