#include "adapters/settings/keys.hpp"

#include "tickfit/fits/fit.hpp"

#include <algorithm>
#include <array>

namespace tickfit {
namespace {

using enum subject;

// Keys with no help have no flag; the manual describes them.
constexpr auto general_keys = std::to_array<key_declaration>({
    {series, "fit", "A,B", "The fits to run (density,transition,ou)", true},
    {series, "step", "1s|tick", "The sampling clock, or a sample for each tick (1s; tick for bars)"},
    {series, "window", "1h|N|all", "Samples in a window (3600 on a clock, else 1000); all is for replay"},
    {series, "every", "10s|N", "Steps between solves (30; 1 for bars)"},
    {series, "transform", "NAME", "level, log, return, abs-return or velocity (level)"},
    {series, "dt", "1/252", "With --step tick: the length of a step in your unit of time"},
    {series, "unit", "NAME", "The name of that unit, such as year"},
    {series, "bars", "", "The rows are bars, free of quote noise (replay tells by itself; --bars=false)"},
    {series, "max_gap", "1m|N", "The longest silence that is not a break (64 steps)"},
    {series, "stagger", "", "Spread the series' solves over the --every interval"},
    {series, "alert", "RULE", "An alert of your own, such as 'wide: |ou.z| > 2.5 until 1'", true},
    {series, "mute", "KIND", "Leave out the reversion or volatility alert", true},

    {series, "hours", "09:30-16:00", "Trading hours, outside which there are no samples", true},
    {series, "hours_zone", "ZONE", "Their zone (--zone)"},
    {series, "days", "mon-fri", "The days that have them (mon-fri)", true},
    {series, "holidays", "DATE,...", "Days with none, or with others: '2024-11-29 09:30-13:00'", true},
    {symbols, "symbols", "A,B*", "Only these symbols, or globs, get a series of their own (all)", true},
    {symbols, "group", "NAME=A,B", "Sample these symbols on one clock, as a vector", true},
    {legs, "legs", "", "", true},
    {legs, "max_age", "", ""},
    {spread, "weights", "", "", true},
    {spread, "hedge_window", "", ""},

    {fields, "time", "COL", "The time column, by name or number from 1; DATE,TIME for two; or none"},
    {fields, "symbol", "COL", "The symbol column"},
    {fields, "price", "COL", "The price column; A,B reads each as a symbol"},
    {fields, "bid", "COL", "With --ask: take the mid of these columns"},
    {fields, "ask", "COL", "See --bid"},
    {fields, "name", "SYMBOL", "Read every row as this symbol"},
    {fields, "venue", "COL", "A column whose text is added to the symbol, such as the exchange"},
    {fields, "suffix", "TEXT", "Add this to every symbol"},
    {input, "layout", "NAME|FILE", "A vendor's layout; `tickfit layouts` lists them"},
    {input, "stamp", "start|end", "The rows are bars, and their times mark this end of them"},
    {input, "zone", "ZONE", "The zone of times with no offset, such as America/New_York or UTC-5 (UTC)"},
    {input, "time_format", "NAME", "text, s, ms, us, ns, seconds-of-day, milliseconds-of-day or spreadsheet"},
    {input, "dates", "ORDER", "day-first or month-first, where the file does not settle it"},
    {input, "date", "DATE", "The date of times that have none (from the file's name)"},
    {input, "decimal", "MARK", "point or comma, where the file does not settle it"},
    {input, "separator", "CHAR", "The character between columns, or tab or space"},

    {record, "where", "", ""},
    {record, "seq", "", ""},
    {record, "utc_offset", "", ""},
    {layout, "description", "", ""},
    {layout, "payload", "", ""},
    {layout, "columns", "", ""},
    {layout, "price_divisor", "", ""},
    {layout, "envelope", "", ""},
    {layout, "comments", "", "", true},
    {layout, "topic_separator", "", "", true},
    {layout, "topic_prefix", "", ""},
    {layout, "name_pattern", "", ""},
    {layout, "not_before", "", ""},
    {file, "file", "", ""},

    {limits, "max_symbols", "N", "The most symbols to take (10000)"},
    {estimates, "curves", "", "Add density, drift and diffusion curves to each JSON estimate"},

    {feed, "feed", "ENDPOINT", "Connect to this tick feed (tcp://127.0.0.1:5555)", true},
    {feed, "feed_bind", "ENDPOINT", "Bind here, for feeds that connect to the daemon", true},
    {feed, "socket", "sub|pull", "The kind of socket that the feed needs (sub)"},
    {run, "publish", "ENDPOINT", "Bind here to publish estimates (tcp://127.0.0.1:5556)"},
    {threads, "threads", "N", "Threads for the daemon's series (1), or for a sweep (all cores)"},
    {run, "stale_after", "5s", "A feed or symbol silent for this long is reported stale (5s)"},
    {run, "retire_after", "7d", "A symbol silent for this long is forgotten (7d)"},

    {replay, "format", "NAME", "table (the last estimates), csv or jsonl (by the ending of --output, else table)"},
    {replay, "output", "FILE", "Write here instead of to standard output"},
    {replay, "sweep", "KEY=A,B", "Try each of these values of a setting, in one pass; several multiply", true},
    {replay, "scores", "FILE", "Write out-of-sample scores here: .csv, .json, or else a table; - is standard output"},
    {replay, "horizon", "1m|N", "How far ahead volatility and reversion are scored (64 steps; 10 bars)"},
    {replay, "alert_log", "FILE", "Write the alerts here, as JSON lines"},
    {replay, "report", "FILE.html", "Write a page with charts, the alerts and the scores"},

    {inspect, "inspect.format", "NAME", "table or json (table)"},

    {publish, "bind", "ENDPOINT", "Bind here and wait for a reader (tcp://127.0.0.1:5555)"},
    {publish, "connect", "ENDPOINT", "Connect to a daemon's --feed-bind instead"},
    {publish, "speed", "1|60|max", "Times faster than the recording, or flat out (1)"},
    {publish, "readers", "N", "Wait for this many readers before starting (1)"},
    {publish, "wire", "FORM", "json or batch (batch if all readers are daemons)"},

    {watch, "watch.connect", "ENDPOINT", "The daemon's --publish endpoint (tcp://127.0.0.1:5556)"},
    {watch, "watch.fit", "A,B", "Show only these fits", true},
    {watch, "watch.format", "NAME", "table or jsonl (table on a terminal)"},
    {watch, "watch.for", "10s", "Stop after this long"},

    {simulate, "simulate.ticks", "N", "How many ticks (10000)"},
    {simulate, "simulate.seed", "N", "The same seed gives the same path (1)"},
    {simulate, "simulate.symbol", "NAME", "The symbol (SIM); for several, SIM1, SIM2, ..."},
    {simulate, "simulate.start", "TIME", "The first tick's time (2026-01-01T00:00:00Z)"},
    {simulate, "simulate.step", "1s", "The time between ticks (1s; 1ms for second-order)"},
    {simulate, "simulate.kappa", "RATE", "The rate of reversion, per second (0.01)"},
    {simulate, "simulate.mean", "PRICE", "The mean, or where a random walk starts (100)"},
    {simulate, "simulate.sigma", "SIZE", "The noise over one second (0.05); for pearson, the least noise"},
    {simulate, "simulate.lambda", "RATE", "pearson: the squared noise gains this times (X - centre)² (kappa / 5)"},
    {simulate, "simulate.centre", "PRICE", "pearson: where the noise is least (the mean)"},
    {simulate, "simulate.drift", "B,...", "linear: the drift matrix, row by row (-0.02,0.01,0.01,-0.03)", true},
    {simulate, "simulate.intercept", "A,...", "linear: the drift at zero (such that each mean is --mean)", true},
    {simulate, "simulate.hurst", "H", "fgn, fbm, fou, drift: the Hurst index, between 0 and 1 (0.7)"},
    {simulate, "simulate.d", "D", "arfima: the memory, between -0.5 and 0.5 (0.3)"},
    {simulate, "simulate.formula", "TEXT", "drift: a formula in x, or two in x1 and x2 with a comma between"},
    {simulate, "simulate.parameters", "NAME=X,...", "drift: values for up to two names in the formula", true},
    {simulate, "simulate.bounce", "SIZE", "Each print is this far above or below the price (0)"},
    {simulate, "simulate.bad_prints", "SHARE", "The share of prints that are wild, such as 0.01 (0)"},
    {simulate, "simulate.bad_size", "SIZE", "How far off those are (10 ordinary steps)"},
    {simulate, "simulate.price_step", "SIZE", "Round prints to a multiple of this (no rounding)"},
    {simulate, "simulate.output", "FILE", "Write here instead of to standard output"},
});

}  // namespace

std::string key_declaration::flag() const {
  std::string name = "--" + std::string(key.substr(key.find('.') + 1));
  std::ranges::replace(name, '_', '-');
  return name;
}

std::span<const key_declaration> all_keys() {
  static const std::vector<key_declaration> all = [] {
    std::vector<key_declaration> joined(general_keys.begin(), general_keys.end());
    for (const auto& more : {journal_keys(), security_keys(), latency_keys()})
      joined.insert(joined.end(), more.begin(), more.end());
    return joined;
  }();
  return all;
}

std::vector<std::string> fit_option_keys() {
  std::vector<std::string> names;
  for (const fit_declaration& fit : all_fits()) {
    for (const option_declaration& option : fit.options)
      names.push_back(std::string(fit.name) + '.' + std::string(option.name));
  }
  return names;
}

}  // namespace tickfit
