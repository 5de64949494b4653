#include "adapters/backtest/backtest_input.hpp"
#include "adapters/input/data_frame.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/time_text.hpp"

#include <doctest/doctest.h>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <unistd.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr timestamp first_monday = std::chrono::sys_days{std::chrono::year{2024} / 1 / 1};

/// Files and flags, read as a backtest reads them.
struct market_files {
  market_files() { std::filesystem::create_directory(folder); }
  market_files(const market_files&) = delete;
  market_files& operator=(const market_files&) = delete;
  ~market_files() { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string write(const std::string& name, std::string_view text) const {
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  void open(const std::vector<std::string>& texts) {
    std::vector<std::string> paths;
    paths.reserve(texts.size());
    for (const std::string& text : texts) paths.push_back(write(std::string(1, "XYZ"[paths.size()]) + ".csv", text));
    input = open_input(flags, paths);
  }

  /// A daily tick is "X 01-02 5", a split "X 01-02 *4", and a plain one "X 01-02T10:00 5".
  [[nodiscard]] std::string rest() const {
    std::vector<std::string> words;
    for (event next; input->read(next);) {
      for (const tick& each : next.ticks) {
        const bool dated = each.kind != tick_kind::price && format_time(each.time).ends_with("T00:00:00Z");
        words.push_back(
            fmt::format("{} {} {}{}{}", next.names->at(each.symbol), format_time(each.time).substr(5, dated ? 5 : 11),
                        each.kind == tick_kind::split ? "*" : "", each.price, each.after_roll ? " rolled" : ""));
      }
    }
    return fmt::format("{}", fmt::join(words, ", "));
  }

  std::string read(const std::string& text) {
    open({text});
    return rest();
  }

  std::string refusal(const std::string& text) {
    try {
      return read(text);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() / fmt::format("tickfit-market-{}", getpid());
  setting_list flags;
  std::unique_ptr<backtest_input> input;
};

TEST_CASE_FIXTURE(market_files, "market: a daily row has its written date") {
  for (const char* const zone : {"UTC", "Asia/Tokyo", "America/New_York"}) {
    flags.add_flag(keys().zone, zone);
    for (const char* const clock :
         {"", " 00:00:00-05:00", " 00:00:00+09:00", " 16:00", " 21:00:00-08:00", " 23:59:59.999"})
      CHECK(read(fmt::format("Date,Close\n2024-01-02{0},5\n2024-01-03{0},6\n", clock)) == "X 01-02 5, X 01-03 6");
    CHECK(read("time,close\n1704153600,5\n1704240000,6\n") == "X 01-02 5, X 01-03 6");
    CHECK(read("Date,Close\n2024-01-02,5\n") == "X 01-02 5");
    CHECK(input->traits.daily);
  }
}

TEST_CASE_FIXTURE(market_files,
                  "market: midnights seen in UTC, and bars stamped at their end, have the day they mean") {
  CHECK(read("time,close\n2024-01-04T15:00:00Z,5\n2024-01-08T15:00:00Z,6\n") == "X 01-04 5, X 01-08 6");
  CHECK(read("time,close\n1704639600,5\n1704726000,6\n") == "X 01-08 5, X 01-09 6");
  CHECK(read("close_time,close\n2024-01-03 00:00,5\n2024-01-04 00:00,6\n") == "X 01-02 5, X 01-03 6");
  CHECK(read("close_time,close\n1704239999999,5\n1704326399999,6\n") == "X 01-02 5, X 01-03 6");
  CHECK(read("period_end,close\n2024-01-02,5\n2024-01-03,6\n") == "X 01-02 5, X 01-03 6");
  CHECK(read("open_time,close\n2024-01-02,5\n2024-01-03,6\n") == "X 01-02 5, X 01-03 6");
}

TEST_CASE_FIXTURE(market_files, "market: a daily tick follows its day's ticks, and is cut by its date") {
  flags.add_flag(keys().zone, "America/New_York");
  const std::vector<std::string> files{"Date,Close\n2024-01-02,5\n2024-01-03,6\n2024-01-04,7\n",
                                       "time,price\n2024-01-03 10:00,1\n2024-01-03 19:30,2\n2024-01-04 10:00,3\n"};
  CHECK_THROWS_WITH_AS(open(files), doctest::Contains("--step session"), usage_error);
  flags.add_flag(keys().step, "1m");
  flags.add_flag(keys().from, "2024-01-03");
  flags.add_flag(keys().to, "2024-01-04 12:00");
  open(files);
  CHECK(rest() == "Y 01-03T15:00 1, Y 01-04T00:30 2, X 01-03 6, Y 01-04T15:00 3");
}

TEST_CASE_FIXTURE(market_files, "market: the traits show weekends and the length of a session") {
  const auto bars = [](int days_a_week, int count, duration length, int symbols) {
    std::string text = "time,symbol,open,close\n";
    for (int day = 0; day < 14; ++day) {
      for (int row = 0; day % 7 < days_a_week && row < count * symbols; ++row)
        text += fmt::format("{},S{},1,1\n", format_time(first_monday + day * 24h + 14h + row / symbols * length),
                            row % symbols);
    }
    return text;
  };
  open({bars(5, 78, 5min, 200)});
  CHECK(input->traits.session_length == 390min);
  CHECK_FALSE(input->traits.weekends);
  CHECK_FALSE(input->traits.daily);
  open({bars(7, 24, 1h, 1)});
  CHECK(input->traits.session_length == 0s);
  CHECK(input->traits.weekends);
  open({bars(7, 1, 1h, 1)});
  CHECK(input->traits.weekends);

  std::string text = "date,symbol,close\n";
  for (const int day : {5, 8, 9, 10, 11}) {
    for (int symbol = 0; symbol < 7000; ++symbol) text += fmt::format("2024-01-{:02} 16:00,S{},1\n", day, symbol);
  }
  flags.add_flag(keys().max_symbols, "7000");
  open({text});
  CHECK(input->traits.daily);
  CHECK(input->traits.median_gap == 24h);
}

TEST_CASE_FIXTURE(market_files, "market: an adjusted close is preferred, and else splits precede their rows") {
  const std::string both = "Date,Close,Adj Close,Stock Splits\n2024-01-02,40,10,0\n2024-01-03,11,11,4\n";
  CHECK(read(both) == "X 01-02 10, X 01-03 11");
  CHECK(read("Price,Adj Close,Adj "
             "Close,Close,Close\nTicker,A,B,A,B\nDate,,,,\n2024-01-02,1,2,3,4\n2024-01-03,1,2,3,4\n") ==
        "A 01-02 1, B 01-02 2, A 01-03 1, B 01-03 2");
  for (const char* const four : {"4", "4:1", "4/1"}) {
    const std::string right = "X 01-02 40, X 01-03 *4, X 01-03 11, X 01-04 12";
    CHECK(read(fmt::format("Date,Close,splitFactor\n2024-01-02,40,1\n2024-01-03,11,{}\n2024-01-04,12,\n", four)) ==
          right);
    CHECK(read(fmt::format("Date,Close,Split Ratio\n2024-01-04,12,0\n2024-01-03,11,{}\n2024-01-02,40,0\n", four)) ==
          right);
  }
  CHECK(read("Date,Close,Split\n2024-01-02,1,\n2024-01-03,1,\n2024-01-04,10,1:10\n")
            .ends_with("X 01-04 *0.1, X 01-04 10"));
  flags.add_flag(keys().price, "Close");
  CHECK(read(both) == "X 01-02 40, X 01-03 11");
}

TEST_CASE_FIXTURE(market_files, "market: a day with no volume and the same close is skipped") {
  const std::string right = "X 01-01 4, X 01-02 5, X 01-04 6, X 01-05 6";
  CHECK(read("Date,close,vol\n2024-01-01,4,0\n2024-01-02,5,9\n2024-01-03,5,0\n2024-01-04,6,0\n2024-01-05,6,9\n") ==
        right);
  CHECK(read("Date,close,vol\n2024-01-05,6,9\n2024-01-04,6,0\n2024-01-03,5,0\n2024-01-02,5,9\n2024-01-01,4,0\n") ==
        right);
  CHECK(input->counts().no_trades == 1);
  CHECK(read("time,price,volume\n2024-01-02 10:00,5,0\n2024-01-02 10:01,5,0\n") == "X 01-02T10:00 5, X 01-02T10:01 5");
}

TEST_CASE_FIXTURE(market_files, "market: contracts are joined") {
  const std::string header = "Date,Close,Contract\n";
  const std::string right = "X 01-02 1, X 01-03 2, X 01-03 7 rolled, X 01-04 8";
  const std::string in_turn = header + "2024-01-02,1,H\n2024-01-03,2,H\n2024-01-03,7,M\n2024-01-04,8,M\n";
  CHECK(read(in_turn) == right);
  CHECK(read(header + "2024-01-04,8,M\n2024-01-03,2,H\n2024-01-03,7,M\n2024-01-02,1,H\n") == right);
  flags.add_flag(keys().symbol, "Contract");
  CHECK(read(in_turn) == "H 01-02 1, H 01-03 2, M 01-03 7, M 01-04 8");

  flags.erase(keys().symbol);
  flags.add_flag(keys().contract, "Contract");
  flags.add_flag(keys().name, "X");
  open({header + "2024-01-03,7,M\n2024-01-04,8,M\n", header + "2024-01-02,1,H\n2024-01-03,2,H\n2024-01-04,3,H\n"});
  CHECK(rest() == right);
  CHECK(input->counts().other_contract == 1);
  std::string both = header;
  for (int day = 10; day < 18; ++day) both += fmt::format("2024-01-{0},1,H\n2024-01-{0},2,M\n", day);
  CHECK(refusal(both).starts_with("the contracts H and M run side by side"));
}

TEST_CASE_FIXTURE(market_files, "market: actions come first, however they are written") {
  const std::string prices = "Date,Close\n2024-01-02,5\n";
  flags.add_flag(keys().actions, folder / "splits");
  const auto with_actions = [&](std::string_view text) {
    static_cast<void>(write("splits", text));
    return refusal(prices);
  };
  for (const char* const text : {"2024-01-31,B,1:10\n2024-01-03,A,4\n2024-01-03,A,4\n",
                                 "# splits\nRatio;Ticker;Ex-Date\n\n4;A;03.01.2024\n;;\n0,1;B;31.01.2024\n",
                                 "1/3/2024\tA\t4/1\n1/31/2024\tB\t0.1 # reverse\n"})
    CHECK(with_actions(text) == "A 01-03 *4, B 01-31 *0.1, X 01-02 5");
  CHECK(with_actions("date,symbol,ratio\n") == "X 01-02 5");
  for (const char* const row : {"2024-01-03,A,0", "2024-01-03,A,-2", "2024-13-03,A,2", "2024-01-03,,2", "2024-01-03,A",
                                "2024-01-03,A,0,1", "1/2/2024,A,2", "2024-01-02,A,3"})
    CHECK(with_actions(fmt::format("2024-01-02,A,2\n{}\n", row)).find("splits:2: ") != std::string::npos);
  flags.add_flag(keys().output, folder / "splits");
  CHECK(with_actions("").find("would replace a file of --actions") != std::string::npos);
}

/// Tuesday to Friday, at midnight in Tokyo.
class tokyo_frame final : public data_frame {
public:
  tokyo_frame() {
    names = {"Date", "Close", "Volume", "Stock Splits"};
    rows = times_.size();
  }

  frame_column column(std::size_t place, std::size_t /*count*/) override {
    if (place == 0) return {frame_column::kind::utc_times, {}, times_, 1s, {"Asia/Tokyo"}};
    return {frame_column::kind::numbers, numbers_.at(place - 1), {}, 1ns, {}};
  }

private:
  std::vector<std::int64_t> times_{1704121200, 1704207600, 1704294000, 1704380400};
  std::vector<std::vector<double>> numbers_{{40, 40, 11, 12}, {9, 0, 9, 9}, {0, 0, 4, 0}};
};

TEST_CASE_FIXTURE(market_files, "market: a frame's own zone gives its dates") {
  tokyo_frame frame;
  const std::vector<std::string> paths{"F"};
  const std::vector<data_frame*> frames{&frame};
  input = open_input(flags, paths, frames);
  CHECK(rest() == "F 01-02 40, F 01-04 *4, F 01-04 11, F 01-05 12");
  input.reset();
}

}  // namespace
}  // namespace tickfit
