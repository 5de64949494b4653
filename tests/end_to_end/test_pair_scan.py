"""`tickfit pairs`, on universes whose truth is known and on recorded ones."""

import csv
import datetime as dt
import gzip
import itertools
import json
import math
import random
import tomllib

import pytest
from harness import DATA, ROOT, START, free_endpoint, needs_data, replay, tickfit


def pairs(*args):
    return [json.loads(line) for line in tickfit("pairs", *args, "--format", "jsonl").stdout.splitlines()]


def write_days(path, columns, rows=None):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Date", *columns])
        for day, prices in enumerate(itertools.islice(zip(*columns.values(), strict=True), rows)):
            table.writerow([dt.date(2000, 1, 1) + dt.timedelta(days=day), *prices])
    return path


def walk(chance, rows):
    return list(itertools.accumulate((chance.gauss(0, 1) for _ in range(rows - 1)), initial=500))


def tied(chance, leg, ratio, half_life=5, noise=0.7):
    gaps = itertools.accumulate(leg, lambda gap, _: gap * 0.5 ** (1 / half_life) + chance.gauss(0, noise), initial=0)
    return [ratio * price + gap for price, gap in zip(leg, gaps, strict=False)]


def planted(rows):
    """A is tied to B, and C to D."""
    chance = random.Random(1)
    columns = {name: walk(chance, rows) for name in "BDEFGHIJ"}
    return columns | {"A": tied(chance, columns["B"], 2), "C": tied(chance, columns["D"], 0.5)}


def passed(rows):
    return {(row["a"], row["b"]) for row in rows if row["q_value"] <= 0.1}


def test_the_planted_pairs_pass_and_no_others(tmp_path):
    file = write_days(tmp_path / "days.csv", planted(1200))
    rows = pairs(file, "--top", "all")
    assert len(rows) == 45
    assert passed(rows) == {("A", "B"), ("C", "D")}
    found = next(row for row in rows if row["a"] == "A")
    assert (found["hedge"], found["half_life"]) == (pytest.approx(2, rel=0.02), pytest.approx(5, rel=0.3))
    assert (found["n"], found["verdict"]) == (1000, "reverting")
    assert pairs(file, "--top", 7, "--threads", 1) == pairs(file, "--top", 7, "--threads", 3) == rows[:7]
    table = tickfit("pairs", file).stdout
    assert "Tested 45 pairs of 10 series" in table
    assert "chance alone would give up to 2.2" in table
    tickfit("pairs", file, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("a,b,hedge,p_value,q_value,half_life,z,")


def test_swapped_legs_give_the_same_test_and_the_reciprocal_hedge(tmp_path):
    columns = planted(600)
    [one] = pairs(write_days(tmp_path / "one.csv", {"X": columns["A"], "Y": columns["B"]}))
    [other] = pairs(write_days(tmp_path / "other.csv", {"X": columns["B"], "Y": columns["A"]}))
    assert other["verdict"] == one["verdict"]
    assert [1 / other["hedge"], -other["z"], other["t_ba"], other["p_value"], other["half_life"]] == pytest.approx(
        [one["hedge"], one["z"], one["t_ab"], one["p_value"], one["half_life"]], rel=1e-7
    )


def test_short_holes_are_bridged_and_long_ones_start_a_series_afresh(tmp_path):
    columns = planted(1000)
    for name, first, end in (("A", 0, 300), ("C", 500, 505), ("E", 500, 506), ("F", 990, 1000)):
        columns[name][first:end] = [""] * (end - first)
    file = write_days(tmp_path / "days.csv", columns)
    sizes = {row["a"] + row["b"]: row["n"] for row in pairs(file, "--top", "all")}
    assert (sizes["AB"], sizes["CD"], sizes["AE"], len(sizes)) == (700, 1000, 494, 36)
    assert "left out 1 series" in tickfit("pairs", file).stderr


def test_a_listed_split_leaves_the_pair_as_it_was(tmp_path):
    columns = planted(1500)
    [whole] = pairs(write_days(tmp_path / "whole.csv", columns), "--symbols", "A,B")
    columns["A"][:1200] = [4 * price for price in columns["A"][:1200]]
    (tmp_path / "splits.csv").write_text(f"date,symbol,ratio\n{dt.date(2000, 1, 1) + dt.timedelta(days=1200)},A,4\n")
    file = write_days(tmp_path / "split.csv", columns)
    assert pairs(file, "--symbols", "A,B", "--actions", tmp_path / "splits.csv") == [pytest.approx(whole)]


def write_ticks(path, seconds):
    chance, columns = random.Random(2), planted(3000)
    with path.open("w") as file:
        file.write("time,symbol,price\n")
        for second, prices in enumerate(itertools.islice(zip(*columns.values(), strict=True), seconds)):
            for place, (name, price) in enumerate(zip(columns, prices, strict=True)):
                if chance.random() < 0.7:
                    file.write(f"{START + second}.{place}5,{name},{price}\n")
    return path


@pytest.mark.parametrize("kind", ["days", "ticks"])
def test_cutting_the_input_changes_no_earlier_pick_or_trade(tmp_path, kind):
    def walked(rows):
        path = tmp_path / f"{rows}.csv"
        file = write_days(path, planted(3000), rows) if kind == "days" else write_ticks(path, rows + 1)
        return pairs(file, "--window", 600, "--walk-forward", 200)

    whole, cut = walked(2900), walked(1600)
    assert len({row["as_of"] for row in cut}) == 5
    assert sum(row["trades"] for row in cut) > 0
    assert cut == whole[: len(cut)]


def test_a_journal_is_scanned():
    [row] = pairs(ROOT / "tests/journals/format-2")
    assert (row["a"], row["b"], row["n"]) == ("A", "B", 301)


def test_the_walk_says_whether_the_picks_beat_chance(tmp_path):
    columns = planted(3500)
    flags = ("--window", 500, "--walk-forward", 250)
    assert "The picks beat chance" in tickfit("pairs", write_days(tmp_path / "held.csv", columns), *flags).stdout

    # Each pair is tied for one window, and never after.
    chance = random.Random(3)
    columns = {}
    for period in range(8):
        leg, free = walk(chance, 4500), walk(chance, 4500)
        first, end = 500 * period, 500 * period + 500
        close = tied(chance, leg[first:end], 1)
        after = [close[-1] + price - free[end - 1] for price in free[end:]]
        columns |= {f"L{period}": leg, f"T{period}": [""] * first + close + after}
    text = tickfit("pairs", write_days(tmp_path / "broke.csv", columns), "--window", 500, "--walk-forward", 500).stdout
    assert "Of 8 periods of 500 samples, 8 had picks" in text
    assert "The picks did no better than chance" in text


def test_the_emitted_config_is_taken_as_it_is(tmp_path, bus):
    columns = planted(1500)
    columns['say "a,b"'] = columns.pop("A")
    file, desk = write_days(tmp_path / "days.csv", columns), tmp_path / "desk.toml"
    tickfit("pairs", file, "--window", 500, "--transform", "log", "--emit", desk)
    spreads = tomllib.loads(desk.read_text())["spreads"]
    assert sorted(each["legs"] for each in spreads.values()) == [["B", 'say "a,b"'], ["C", "D"]]
    last = {each["series"]: each.get("verdict") for each in replay(file, "-c", desk)}
    assert last == dict.fromkeys(spreads, "reverting")
    assert "C-D" in bus.daemon("-c", desk, "--feed", free_endpoint()).log()

    assert "no spreads" in tickfit("pairs", file, "--symbols", "E,F", "--emit", desk).stderr
    tickfit("replay", file, "-c", desk)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--window", 100], 2, "at least 250"),
        (["--transform", "return"], 2, "levels or logs"),
        (["--window", "all", "--walk-forward", 100], 2, "needs a --window"),
        (["--cost", "0bp"], 2, "above 0"),
        (["--lags", 13], 2, "--lags"),
        (["--symbols", "A"], 1, "only A has"),
        (["--emit", "days.csv"], 2, "would replace an input"),
    ],
)
def test_what_cannot_be_scanned_is_refused(tmp_path, monkeypatch, flags, code, words):
    monkeypatch.chdir(tmp_path)
    assert words in tickfit("pairs", write_days(tmp_path / "days.csv", planted(300)), *flags, code=code).stderr


def test_too_many_series_are_refused(tmp_path):
    file = write_days(tmp_path / "wide.csv", {f"S{i}": [1, 2, 3] for i in range(5001)})
    assert "at most 5,000 series" in tickfit("pairs", file, code=1).stderr


@needs_data
@pytest.mark.parametrize(
    ("file", "lags", "figures"),
    [
        ("gld_gdx", 0, [-4.308039043332391, 0.0024875138101699756, -3.6981160763300487, 0.01842783540953799]),
        ("gld_gdx", 1, [-4.105225465025215, 0.005054368284355011, -3.5170826093829923, 0.030910801964965404]),
        ("gld_gdx", 4, [-3.8500411301318924, 0.011610074841878067, -3.137799937394982, 0.08096014212779251]),
        ("ko_pep", 1, [-2.142605901920993, 0.4541271293415989, -1.6366484407610278, 0.7051760307814496]),
        ("ko_pep", 4, [-1.9760091300357576, 0.5410241030286225, -1.4053470716280616, 0.7956745395672284]),
    ],
)
def test_the_first_stage_equals_statsmodels(file, lags, figures):
    """The figures are those of statsmodels 0.15's `coint`, with `maxlag=lags` and `autolag=None`."""
    [row] = pairs(DATA / f"universes/{file}.csv", "--window", "all", "--lags", lags)
    assert [row["t_ab"], row["p_ab"], row["t_ba"], row["p_ba"]] == pytest.approx(figures, abs=1e-8)
    assert (row["q_value"] <= 0.1) == (file == "gld_gdx")
    assert (row["verdict"] == "reverting") == (max(figures[1::2]) < 0.05)


def flipped_stocks(chance, stocks):
    """Each day's moves keep their sizes and correlations, and take a random sign. Twenty stocks get a partner."""
    first = chance.randrange(len(next(iter(stocks.values()))) - 1000)
    signs = [chance.choice((-1, 1)) for _ in range(999)]
    columns = {}
    for name, prices in stocks.items():
        moves = [math.log(b / a) for a, b in itertools.pairwise(prices[first : first + 1000])]
        logs = itertools.accumulate((sign * move for sign, move in zip(signs, moves, strict=True)), initial=0)
        columns[name] = [100 * math.exp(each) for each in logs]
    for name in chance.sample(sorted(stocks), 20):
        step = math.sqrt(sum((b - a) ** 2 for a, b in itertools.pairwise(columns[name])) / 999)
        columns[f"{name}+"] = [100 + price for price in tied(chance, columns[name], 1, 10, step / 2)]
    return columns


@needs_data
def test_few_discoveries_are_false_among_real_moves(tmp_path):
    with gzip.open(DATA / "universes/ftse100.csv.gz", "rt") as file:
        names, *rows = csv.reader(file)
    stocks = {name: [float(row[i]) for row in rows if row[i]] for i, name in enumerate(names) if i > 0}
    shortest = min(map(len, stocks.values()))
    stocks = {name: prices[:shortest] for name, prices in stocks.items()}
    chance = random.Random(4)
    false_shares, found_shares = [], []
    for _ in range(20):
        picks = passed(pairs(write_days(tmp_path / "flipped.csv", flipped_stocks(chance, stocks)), "--top", 200))
        true = sum(b == f"{a}+" for a, b in picks)
        false_shares.append(1 - true / len(picks))
        found_shares.append(true / 20)
    assert sum(false_shares) / 20 < 0.1
    assert sum(found_shares) / 20 >= 0.9
