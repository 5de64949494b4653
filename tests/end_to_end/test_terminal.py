"""The tables of `replay` and `watch`, held to the CSV and to the messages."""

import csv
import io
import re
import signal

import pytest
from harness import DATA, START, free_endpoint, json_tick, needs_data, tickfit, wait_for

WIDTH = 80


def last_rows(*args):
    """The newest row of the CSV for each series."""
    return {
        row["series"]: row for row in csv.DictReader(io.StringIO(tickfit("replay", *args, "--format", "csv").stdout))
    }


def lines_of(table, names):
    """The cells of each series' line, in the table's order. No series may have two."""
    lines = [re.split(r"  +", line) for line in table.splitlines() if line.split(" ")[0] in names]
    assert len({cells[0] for cells in lines}) == len(lines)
    return {cells[0]: cells[1:] for cells in lines}


def rounds(shown, exact):
    """Whether the text is the number, to the digits that it shows."""
    digits, _, exponent = shown.partition("e")
    last_place = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(float(shown) - float(exact)) <= 0.5001 * last_place


def check_ranked_table(*args):
    rows, table = last_rows(*args), tickfit("replay", *args).stdout
    assert max(map(len, table.splitlines())) <= WIDTH
    lines = lines_of(table, rows)

    def rank(name):
        z, window_z = rows[name]["ou_z"], rows[name]["ou_window_z"]
        return (bool(z), bool(window_z), abs(float(z or window_z or 0)))

    assert list(lines) == sorted(sorted(rows), key=rank, reverse=True)
    for name, cells in lines.items():
        row = rows[name]
        assert cells[0] == (row["ou_verdict"] or row["ou_status"])
        if row["ou_status"] != "ok":
            continue
        assert cells[1] == (f"{float(row['ou_z']):.2f}" if row["ou_z"] else f"({float(row['ou_window_z']):.2f})")
        annual = next(place for place, cell in enumerate(cells) if cell.endswith("%"))
        assert rounds(cells[annual][:-1], 100 * float(row["volatility_annual"]))
        assert rounds(cells[annual - 1], row["ou_p_value"])
        if row["ou_half_life"]:
            value, unit = next(cell for cell in cells if " " in cell).split()
            assert rounds(value, row["ou_half_life"]) and unit == row["unit"]
    return table


@pytest.fixture(scope="module")
def closes(tmp_path_factory):
    """Daily closes of six symbols that revert, three that do not, one that is new and one that has stopped."""
    path = tmp_path_factory.mktemp("terminal") / "closes.csv"
    models = {f"R{i}": ("ou", "--kappa", 1e-6 * (i + 1), "--ticks", 600) for i in range(6)}
    models |= {f"W{i}": ("random-walk", "--ticks", 600) for i in range(3)}
    models |= {"NEW": ("ou", "--ticks", 20, "--start", "2021-08-03"), "GONE": ("ou", "--kappa", 2e-6, "--ticks", 400)}
    text = "time,symbol,price\n"
    for seed, (name, (model, *flags)) in enumerate(models.items()):
        start = () if "--start" in flags else ("--start", "2020-01-01")
        common = ("--step", "1d", "--sigma", 0.001 * (seed + 1), "--symbol", name, "--seed", seed)
        text += tickfit("simulate", model, *flags, *start, *common).stdout.split("\n", 1)[1]
    path.write_text(text)
    return path


def test_many_series_get_a_line_each_ranked_by_stretch(closes):
    table = check_ranked_table(closes)
    letter = re.search(r"\n  (\w) behind:", table)[1]
    assert [name for name, cells in lines_of(table, last_rows(closes)).items() if letter in cells[-1]] == ["GONE"]


@needs_data
@pytest.mark.parametrize("universe", ["sp20.csv.gz", "crypto_5m.csv.gz"])
def test_real_universes_are_ranked_as_their_csv_says(universe):
    check_ranked_table(DATA / "universes" / universe, "--every", 500)


def test_without_a_fit_of_reversion_the_most_volatile_comes_first(closes):
    rows = last_rows(closes, "--fit", "volatility")
    lines = lines_of(tickfit("replay", closes, "--fit", "volatility").stdout, rows)
    assert list(lines) == sorted(rows, key=lambda name: -float(rows[name]["volatility_annual"] or 0))
    for name in set(rows) - {"NEW"}:
        for cell, column in zip(lines[name][1:], ["annual", "next", "q01", "q99", "shortfall"], strict=True):
            assert cell.endswith("%") and rounds(cell[:-1], 100 * float(rows[name][f"volatility_{column}"]))


def test_a_fit_that_was_asked_for_is_not_hidden_by_the_ranking(closes):
    flags = (closes, "--fit", "ou,memory", "--every", 100)
    ranked, memory = tickfit("replay", *flags).stdout.split("\nmemory:")
    rows = last_rows(*flags)
    assert list(lines_of(memory, rows)) == list(lines_of(ranked, rows))


def test_few_series_keep_their_detail_within_the_width(closes):
    flags = (closes, "--symbols", "R3", "--fit", "ou", "--set", "ou.cost=0.1")
    table = tickfit("replay", *flags).stdout
    assert max(map(len, table.splitlines())) <= WIDTH
    headings, cells = ([*re.findall(rf"^{start} +(.*)", table, re.MULTILINE)] for start in ("series", "R3"))
    shown = dict(zip(" ".join(headings).split(), " ".join(cells).split(), strict=True))
    row = last_rows(*flags)["R3"]
    assert {"half_life", "z", "p_value", "entry_low", "cycle"} < set(shown)
    assert all(rounds(shown[name], row[f"ou_{name}"]) for name in set(shown) - {"state", "n"})
    assert "/√day" in table and "95%" in table


def test_watch_shows_what_replay_does_and_then_ranks_by_the_marks(bus, closes, tmp_path):
    feed = free_endpoint()
    flags = ("--symbols", "R*", "--mark", "1s")
    daemon = bus.daemon("--feed", feed, "--history", closes, "--stale-after", "1h", *flags)
    rows = last_rows(closes, *flags)
    replayed = lines_of(tickfit("replay", closes, *flags).stdout, rows)
    watches = {}
    for name, series in {"all": (), "one": ("R0",)}.items():
        with (tmp_path / name).open("w") as out:
            watches[name] = bus.start("watch", *series, "--connect", daemon.endpoint, "--format", "table", stdout=out)
        watches[name].logged("watching")
    reader, publisher = bus.reader(daemon), bus.publisher(feed, b"tick.R")

    calmest = list(replayed)[-1]
    for name in {calmest, "R0"}:
        price = float(rows[name]["last"]) + (20 if name == calmest else 0)
        publisher.send(json_tick(name, time="2021-08-23T12:00:00Z", price=price))
    reader.status(lambda _: sum(topic.startswith(b"mark.") for topic, _ in reader.messages) == len({calmest, "R0"}))
    reader.status()
    reader.status()
    marks = {each["series"]: each for each in reader.estimates() if "fit" not in each}
    for watch in watches.values():
        watch.finish(signal.SIGINT)

    lines = lines_of((tmp_path / "all").read_text(), rows)
    assert next(iter(lines)) == calmest
    assert lines[calmest][1] == f"{marks[calmest]['z']:.2f}*"
    for name in set(rows) - set(marks):
        assert lines[name][:2] == replayed[name][:2]
        assert [cell for cell in lines[name] if re.search(" day$|%$", cell)] == [
            cell for cell in replayed[name] if re.search(" day$|%$", cell)
        ]
    detail = (tmp_path / "one").read_text()
    assert f"where z is {marks['R0']['z']:.2f}" in detail and "/√day" in detail and "R1" not in detail


def test_watch_fits_a_small_screen_and_calls_a_spread_stale(bus, terminal, tmp_path):
    (tmp_path / "a.toml").write_text('[spreads.A]\nlegs = ["S00", "S01"]\nweights = [1, -1]\n')
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--every", 1, "--stale-after", "200ms", "-c", tmp_path / "a.toml")
    publisher = bus.publisher(feed)
    for second in range(4):
        for symbol in range(40):
            price = {0: 1 + second**2, 1: 1 + second}.get(symbol, 1)  # Only the legs move, so the spread ranks high.
            publisher.send(json_tick(f"S{symbol:02}", time=START + second, price=price))
    drawn_on, read_screen = terminal
    bus.start("watch", "--connect", daemon.endpoint, stdout=drawn_on)
    drawn = bytearray()

    def screen():
        drawn.extend(read_screen())
        whole = re.findall(rb"\x1b\[\?7l(.*?)\x1b\[J", drawn, re.DOTALL)
        return (
            whole
            and re.search(rb"STALE symbols.*41 series, the most.*\nA +STALE", whole[-1], re.DOTALL)
            and whole[-1].decode()
        )

    text = wait_for(screen)
    shown = len(re.findall(r"^(A|S\d\d) ", text, re.MULTILINE))
    assert f"and {41 - shown} more series" in text
