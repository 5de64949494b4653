#include "adapters/input/file_set.hpp"
#include "adapters/input/frame_reader.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <doctest/doctest.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <future>
#include <sys/stat.h>
#include <unistd.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

struct scratch_file {
  scratch_file() = default;
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() { std::filesystem::remove(input.path); }

  file_input input{std::filesystem::temp_directory_path() / fmt::format("tickfit-rows-{}.csv", getpid()), {}};
};

/// A quote each second from before New York's clocks go back, with now and then a row that is not plain.
std::string quote_rows(int count, std::string_view line_end) {
  constexpr timestamp change = std::chrono::sys_days{std::chrono::year{2024} / 11 / 3} + 6h;
  std::string text = fmt::format("time,symbol,bid,ask{}", line_end);
  for (int row = 0; row < count; ++row) {
    const timestamp time = change - 5h + row * 1s;
    const std::string local = format_time(time - (time < change ? 4h : 5h)).substr(0, 19);
    const std::string bid = row % 997 == 996 ? "" : fmt::format("{}.5", 10 + row % 7);
    text += fmt::format("{},S{},{},20.25{}", local, row % 3 + row / 20'000, bid, line_end);
    if (row % 4099 == 4098) text += fmt::format("junk{}", line_end);
  }
  return text;
}

/// All that a caller can see of a reading.
std::string transcript_of(const file_input& input, thread_pool* pool) {
  file_set files({&input, 1}, 100, {}, {}, pool);
  std::string text;
  try {
    for (std::vector<tick> block; files.read(block);) {
      text += fmt::format("block of {} with {} symbols\n", block.size(), files.symbols().size());
      for (const tick& each : block) text += fmt::format("{} {} {}\n", format_time(each.time), each.symbol, each.price);
    }
  } catch (const data_error& error) {
    text += error.what();
  }
  for (const std::string& example : files.counts().examples) text += example;
  return text + fmt::format("{} records", files.counts().records);
}

TEST_CASE_FIXTURE(scratch_file, "a pool changes no tick, block or count") {
  input.options.base_layout.zone = "America/New_York";
  thread_pool pool(3);
  for (const std::string_view line_end : {"\n", "\r\n", "\r"}) {
    std::ofstream(input.path) << quote_rows(60'000, line_end);
    const std::string alone = transcript_of(input, nullptr);
    CHECK(alone.find("2024-11-03T05:30:00Z") < alone.find("2024-11-03T06:30:00Z"));
    CHECK(alone.find("2024-11-03T06:30:00Z") != std::string::npos);
    CHECK(alone.ends_with("60014 records"));
    CHECK((transcript_of(input, &pool) == alone));
  }
}

TEST_CASE_FIXTURE(scratch_file, "a failure that is met while reading ahead waits for the ticks before it") {
  std::ofstream file(input.path);
  file << "\xff\xfe";
  for (const char c : quote_rows(27'000, "\n")) file << c << '\0';
  file << '\0' << '\xdc' << "half of a surrogate pair" << std::flush;
  thread_pool pool(3);
  const std::string alone = transcript_of(input, nullptr);
  CHECK(alone.starts_with("block of "));
  CHECK(alone.find("not valid UTF-16") != std::string::npos);
  CHECK((transcript_of(input, &pool) == alone));
}

TEST_CASE_FIXTURE(scratch_file, "a pipe gives a block without waiting for more data") {
  REQUIRE(mkfifo(input.path.c_str(), S_IRUSR | S_IWUSR) == 0);
  thread_pool pool(3);
  std::promise<void> block_read;
  auto in_time = std::async(std::launch::async, [&] {
    std::ofstream pipe(input.path);
    pipe << quote_rows(14'500, "\n") << std::flush;
    return block_read.get_future().wait_for(1min) == std::future_status::ready;
  });
  file_set files({&input, 1}, 100, {}, {}, &pool);
  std::vector<tick> block;
  CHECK(files.read(block));
  block_read.set_value();
  CHECK(in_time.get());
}

/// Three parts of four rows. Each has its own labels, a missing price and an infinite one.
class frame_in_parts final : public data_frame {
public:
  frame_in_parts() {
    names = {"time", "symbol", "price"};
    rows = times_.size();
  }

  frame_column column(std::size_t place, std::size_t /*count*/) override {
    if (place == 0) return {frame_column::kind::utc_times, {}, times_, 1s, {}};
    if (place == 1) return {frame_column::kind::labels, {}, codes_, 1ns, {fmt::format("S{}", part_), "A"}};
    return {frame_column::kind::numbers, prices_, {}, 1ns, {}};
  }

  bool next_part() override {
    if (part_ == 3) return false;
    ++part_;
    for (std::int64_t& time : times_) time += 4;
    return true;
  }

private:
  int part_ = 1;
  std::vector<std::int64_t> times_{0, 1, 2, 3};
  std::vector<std::int64_t> codes_{0, 1, 1, 1};
  std::vector<double> prices_{1.5, NAN, INFINITY, 2.5};
};

TEST_CASE("a frame in parts is read as one table") {
  symbol_table symbols(100);
  const auto reader = open_frame(std::make_shared<frame_in_parts>(), {"parts", {}}, {&symbols});
  std::vector<tick> ticks;
  REQUIRE(reader->read(ticks));
  REQUIRE(ticks.size() == 6);
  CHECK(symbols.names() == std::vector<std::string>{"S1", "A", "S2", "S3"});
  CHECK(ticks[4].symbol == 3);
  CHECK(ticks[5].time == timestamp{11s});
  CHECK(reader->counts().no_price == 3);
  CHECK(reader->counts().examples.at(2) ==
        "parts:11: the price is not finite, or is past 1e60: 1970-01-01T00:00:10Z,A,inf");
  CHECK_FALSE(reader->read(ticks));
}

}  // namespace
}  // namespace tickfit
