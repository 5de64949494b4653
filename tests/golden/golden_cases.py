"""Command lines that cover every command and format, and the means to capture all that one of them writes."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared/data"

FORMULA = "--formula=-theta*x --parameters theta=0.1"
SIX_LEGS = ",".join(str(-0.05 * (row == column)) for row in range(6) for column in range(6))
SIMULATIONS = {
    "ou": "ou --ticks 4000 --kappa 0.05 --price-step 0.001",
    "noisy": "ou --ticks 4000 --kappa 0.02 --bounce 0.02 --bad-prints 0.02 --symbol NOISY --step 700ms --seed 2",
    "walk": "random-walk --ticks 4000 --symbol WALK --seed 3",
    "cir": "cir --ticks 3000 --kappa 0.05 --mean 2 --sigma 0.2",
    "pearson": "pearson --ticks 3000 --kappa 0.05",
    "pair": "linear --ticks 4000",
    "six": f"linear --ticks 3000 --drift={SIX_LEGS}",
    "second-order": "second-order --ticks 3000",
    "fgn": "fgn --ticks 2000",
    "fbm": "fbm --ticks 2000 --hurst 0.3",
    "fou": "fou --ticks 2000 --kappa 0.1",
    "arfima": "arfima --ticks 2000",
    "drift": f"drift --ticks 2000 {FORMULA} --hurst 0.6 --sigma 1",
    "long": f"linear --ticks 35000 --drift={SIX_LEGS} --seed 4",  # 210,000 ticks: several rounds of a backtest
}

CONFIGS = {
    "spreads": """
        fit = "ou"
        window = 600
        [series."SIM[56]"]
        fit = "ou,hurst"
        [series.SIM3]
        transform = "log"
        step = "2s"
        [spreads.fixed]
        legs = ["SIM1", "SIM2"]
        weights = [1, -1]
        max_age = "10s"
        [spreads.hedged]
        legs = ["SIM2", "SIM3", "SIM4"]
        weights = "estimated"
        hedge_window = 500
        """,
    "basket": """
        [spreads.basket]
        legs = ["ETF", "AAA", "BBB"]
        weights = "estimated"
        transform = "log"
        """,
    "colas": """
        fit = "ou"
        [spreads.colas]
        legs = ["KO", "PEP"]
        weights = "estimated"
        """,
    "misspelt": '[spreads.S]\nleg = ["A", "B"]',
    "unweighted": '[spreads.S]\nlegs = ["A", "B"]',
    "broken": "window = = 3",
}

# Rows that are late, repeated, malformed, wild or missing, among good ones.
FAULTS = {300: "1767261700,A,100", 400: "nonsense", 500: "1867261600,A,100", 600: "1767262200,B,", 700: "1,2,3,4"}

COMMANDS = ["run", "replay", "inspect", "layouts", "publish", "watch", "simulate", "latency", "keygen"]
MARKET = "in/ou.csv in/noisy.csv in/walk.csv --window 600"
ALERT = "--alert 'wide: |ou.z| > 2 until 1'"
EVERY_OUTPUT = "--alert-log alerts.jsonl --scores scores.csv --report report.html"
FORMATS = ["", "--format csv", "--format jsonl"]

FITS = [
    "in/ou.csv --fit density,transition,ou,cir,pearson,invariant,hurst,fou,memory",
    "in/noisy.csv --fit density --set density.bandwidth=sheather-jones",
    "in/noisy.csv --fit transition --set transition.method=paper --set transition.scale=off --set transition.at=100",
    "in/cir.csv --fit cir,invariant --set invariant.model=cir --set invariant.sigma=0.2",
    "in/pearson.csv --fit pearson,invariant --set invariant.model=pearson --set invariant.method=paper",
    "in/pair.csv --group PAIR=SIM1,SIM2 --fit linear,invariant,ou",
    "in/second-order.csv --step 1ms --transform velocity --fit ou,density",
    *(f"in/fbm.csv --fit hurst --set hurst.method={method}" for method in ["two-scale", "ratio", "regression"]),
    *(f"in/fou.csv --fit fou --set fou.method={method}" for method in ["joint", "ergodic", "likelihood"]),
    "in/arfima.csv --fit memory --set memory.method=paper --set memory.estimator=spearman",
    "in/fgn.csv --fit memory --set memory.model=fgn",
    "in/drift.csv --fit drift --set drift.formula=-theta*x --set drift.bounds=theta=0.02..0.5 --set drift.hurst=0.6",
]

REPLAYS = [
    *(f"{fit} --window 1000 --every 500 --format jsonl" for fit in FITS),
    *(f"{MARKET} {format}" for format in FORMATS),
    f"{MARKET} --format jsonl --curves --every 200",
    f"{MARKET} {ALERT} {EVERY_OUTPUT} -o estimates.csv",
    f"{MARKET} {ALERT} --mute volatility --alert-log alerts.jsonl --scores scores.json -o estimates.jsonl",
    f"{MARKET} --scores scores.txt --horizon 20 --stagger",
    f"{MARKET} --scores - -o estimates.csv --from 2026-01-01T00:10:00Z --to 2026-01-01T00:50:00Z",
    *(f"in/ou.csv in/noisy.csv --window all --fit ou,density,hurst {format}" for format in FORMATS),
    *(f"{MARKET} --transform {name} --every 300 --format csv" for name in ["log", "return", "abs-return"]),
    f"{MARKET} --step tick --dt 1/252 --unit year --bars --every 100 --format jsonl",
    f"{MARKET} --hours 00:10-00:45 --hours-zone UTC --days mon-sun --max-gap 10s --format jsonl",
    *(f"{MARKET} --sweep every=20,50 --sweep fit=ou,ou+density {ALERT} {EVERY_OUTPUT} {format}" for format in FORMATS),
    *(f"in/six.csv -c in/spreads.toml {EVERY_OUTPUT} {format}" for format in FORMATS),
    "in/six.csv -c in/spreads.toml --sweep hedge-window=300,900 --scores scores.json --format jsonl --every 200",
    "in/six.csv --group G=SIM1,SIM2,SIM3 --symbols 'SIM4,SIM5*' --window 500 --fit linear,ou --report report.html",
    *(f"in/faults.csv --window 300 {format}" for format in FORMATS),
    f"in/long.csv --fit ou --every 500 {ALERT} {EVERY_OUTPUT} --format csv",
    f"in/long.csv --fit ou --every 500 --sweep window=500,2000,4000 {ALERT} {EVERY_OUTPUT} --format csv",
    *(f"journal {format}" for format in FORMATS),
    f"journal --window 250 --fit ou,density {EVERY_OUTPUT} --format jsonl",
    "journal --sweep every=10,40 --format csv",
    "- --window 600 --format csv",
]

MISTAKES = [
    "",
    "replya",
    "replay",
    "replay absent.csv",
    "replay in/six.csv --max-symbols 4",
    "replay in/ou.csv --windw 5",
    *(f"replay in/six.csv -c in/{name}.toml" for name in ["misspelt", "unweighted", "broken"]),
    *(
        f"replay in/ou.csv {flags}"
        for flags in [
            "--window 3",
            "--fit uo",
            "--fit linear",
            "--fit drift",
            "--step soon",
            "--format xml",
            "--price bid",
            "--zone Mars/Olympus",
            "--hours 9-16",
            "--layout lobstr",
            "--set hurst.method=best",
            "--alert 'x: ou.zz > 2'",
            "--sweep window=300,3",
            "--sweep zone=UTC,UTC-5",
            "--threads 0",
            "-o absent/estimates.csv",
        ]
    ),
    "simulate uo",
    "simulate fbm --hurst 2",
    "layouts binanse",
    "inspect",
    "run --window all",
    "publish",
]

LAYOUTS = sorted(path.stem for path in (ROOT / "adapters/input/layouts").glob("*.toml"))

SIMULATED_CASES = [
    "--help",
    "--version",
    *(f"{command} --help" for command in COMMANDS),
    "layouts",
    *(f"layouts {name}" for name in LAYOUTS),
    *(f"simulate {flags}" for flags in SIMULATIONS.values()),
    *(
        f"inspect {files} {format}"
        for files in ["in/ou.csv in/noisy.csv", "in/faults.csv", "journal"]
        for format in ["", "--format json"]
    ),
    *(f"replay {flags}" for flags in REPLAYS),
    *(f"replay {fit} --window 1000 --every 500 --format {format}" for fit in FITS for format in ["table", "csv"]),
    *MISTAKES,
]

# How to read the recorded files that do not say so themselves, by the start of their names.
VENDORS = {
    "binance-aggtrades": "--layout binance-aggtrades",
    "binance-klines": "--layout binance-klines",
    "binance-coinm-ws": "--layout binance-ws",
    "binance-futures-ws": "--layout binance-ws",
    "binance-spot-ws": "--layout binance-ws",
    "bitcoincharts": "--time 1 --price 2",
    "coinbase-ws": "--layout coinbase-ws",
    "histdata": "--layout histdata",
    "lean-": "--layout lean",
    "lobster": "--layout lobster",
    "mt5-US500": "--layout mt5-json",
}


def market_cases() -> list[str]:
    """The cases on recorded markets, if their folder is there."""
    if not DATA.is_dir():
        return []
    cases = []
    for path in sorted(set(DATA.rglob("*.*")) - {DATA / "README.md", DATA / "expected.json"}):
        file = Path("data") / path.relative_to(DATA)
        layout = next((flags for start, flags in VENDORS.items() if path.name.startswith(start)), "")
        cases += [f"inspect {file}", f"inspect {file} {layout} --format json"]
        cases += [f"replay {file} {layout} --every 2000 --format jsonl"]
    trades = "data/trades-ETF-AAA-BBB-20140917.csv.gz"
    return [
        *cases,
        f"replay data/vix-daily.csv --every 5 {ALERT} {EVERY_OUTPUT} --format csv",
        "replay data/vix-daily.csv --window all --fit ou,cir,pearson,hurst,fou,memory",
        "replay data/oxford-man-spx-rk.csv --window all --transform log --fit hurst,fou --format jsonl",
        f"replay data/universes/sp20.csv.gz --fit ou --transform log --every 100 {EVERY_OUTPUT} --format csv",
        "replay data/universes/ko_pep.csv -c in/colas.toml --every 50 --sweep window=250,1000 --scores scores.json",
        f"replay {trades} -c in/basket.toml --every 300 {EVERY_OUTPUT} --format jsonl",
        f"replay {trades} --group G=AAA,BBB --fit linear --hours 10:00-15:00 --zone America/New_York --format csv",
        "replay data/eia-wti-daily.csv data/eia-brent-daily.csv --every 100 --format csv",
    ]


def make_inputs(executable: Path, folder: Path) -> None:
    for name, flags in SIMULATIONS.items():
        subprocess.run([executable, "simulate", *flags.split(), "-o", folder / f"{name}.csv"], check=True)
    for name, text in CONFIGS.items():
        (folder / f"{name}.toml").write_text(text)
    rows = [
        FAULTS.get(row, f"{1767261600 + row + 500 * (row > 900)},{'AB'[row % 2]},{100 + row * row % 37 / 100}")
        for row in range(2000)
    ]
    (folder / "faults.csv").write_text("\n".join(["time,symbol,price", *rows, rows[-1], ""]))


def takes_threads(case: str) -> bool:
    return case.startswith("replay ") and "--threads" not in case and "--help" not in case


def outputs_of(executable: Path, case: str, inputs: Path, threads: int) -> dict[str, bytes]:
    """The exit code, both streams and each file written, less elapsed times and a report's scripts and styles."""
    words = shlex.split(case) + (["--threads", str(threads)] if takes_threads(case) else [])
    links = {"in": inputs, "data": DATA, "journal": ROOT / "tests/journals/format-1"}
    with tempfile.TemporaryDirectory() as scratch, (inputs / "ou.csv").open() as stdin:
        for name, target in links.items():
            (Path(scratch) / name).symlink_to(target)
        done = subprocess.run(
            ["tickfit", *words], executable=executable, cwd=scratch, stdin=stdin, capture_output=True, timeout=300
        )
        files = {path.name: path.read_bytes() for path in Path(scratch).iterdir() if path.name not in links}
    if "report.html" in files:
        [files["report.html"]] = re.findall(rb'id="report">(.*?)</script>', files["report.html"], re.DOTALL)
    notes = re.sub(rb" in \d+\.\d\d s\n", b"\n", done.stderr)
    return {"exit code": b"%d" % done.returncode, "stdout": done.stdout, "stderr": notes, **files}
