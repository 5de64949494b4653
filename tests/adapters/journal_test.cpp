#include "adapters/journal/record_reader.hpp"
#include "adapters/journal/segment_writer.hpp"
#include "adapters/journal/warm_start.hpp"
#include "adapters/text/errors.hpp"

#include <doctest/doctest.h>
#include <fstream>
#include <random>
#include <unistd.h>

namespace {

using namespace tickfit;
using namespace std::chrono_literals;
namespace fs = std::filesystem;
using kind = event::kind;

name_list names_of(std::vector<std::string> names) {
  return std::make_shared<const std::vector<std::string>>(std::move(names));
}

struct scratch_journal {
  fs::path folder = fs::temp_directory_path() / ("tickfit-journal-" + std::to_string(getpid()));
  std::unique_ptr<segment_writer> writer =
      std::make_unique<segment_writer>(folder, std::uint64_t{1} << 30U, [](const std::string&) {});

  scratch_journal() = default;
  scratch_journal(const scratch_journal&) = delete;
  scratch_journal& operator=(const scratch_journal&) = delete;
  ~scratch_journal() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }
};

bool same(const journal_record& first, const journal_record& second) {
  return *first.names == *second.names &&
         std::ranges::equal(first.ticks, second.ticks, [](const tick& a, const tick& b) {
           return a.time == b.time && a.price == b.price && a.symbol == b.symbol && a.after_gap == b.after_gap;
         });
}

struct reading {
  std::vector<std::size_t> blocks;  // places among those written
  bool faulted = false;
};

reading read_back(const fs::path& folder, const std::string& segment, const std::vector<journal_record>& written) {
  std::ofstream(segment_path(folder, 1), std::ios::binary) << segment;
  reading found;
  record_reader reader(folder, {}, journal_end, [&](const std::string&) { found.faulted = true; });
  for (journal_record record; reader.read(record);) {
    if (record.what != kind::ticks) continue;
    const auto match = std::ranges::find_if(written, [&](const journal_record& each) { return same(each, record); });
    REQUIRE(match != written.end());
    found.blocks.push_back(static_cast<std::size_t>(match - written.begin()));
  }
  return found;
}

}  // namespace

TEST_CASE("a journal cut at any byte, or with any bit flipped, loses only that block and gives no wrong tick") {
  scratch_journal journal;
  std::mt19937_64 random(1);
  std::vector<journal_record> written(3);
  std::vector<std::size_t> ends{journal.writer->write({{kind::restart}, "x"}, 0)};
  for (journal_record& record : written) {
    record.names = names_of({"A", "a b"});
    for (symbol_id i = 0; i < 6; ++i)
      record.ticks.push_back({timestamp{duration{random()}}, static_cast<double>(random() % 1000) / 8, i % 2, i == 3});
    ends.push_back(ends.back() + journal.writer->write(record, 0));
  }
  std::string whole(ends.back(), '\0');
  std::ifstream(segment_path(journal.folder, 1), std::ios::binary).read(whole.data(), std::ssize(whole));

  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const reading found = read_back(journal.folder, whole.substr(0, size), written);
    const auto kept = std::count_if(ends.begin() + 1, ends.end(), [size](std::size_t end) { return end <= size; });
    CHECK(std::ssize(found.blocks) == kept);
    CHECK(found.faulted == (size > 0 && std::ranges::count(ends, size) == 0));
  }
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << (bit % 8)));
    const reading found = read_back(journal.folder, flipped, written);
    const auto hit = static_cast<std::size_t>(std::ranges::upper_bound(ends, bit / 8) - ends.begin());
    std::vector<std::size_t> expected{0, 1, 2};
    if (found.faulted) std::erase(expected, hit - 1);  // a zstd frame has a few bits that mean nothing
    CHECK(found.blocks == expected);
  }
}

TEST_CASE("a journal's folder takes one writer") {
  scratch_journal journal;
  const auto second = [&] { const segment_writer other(journal.folder, 1U << 20U, {}); };
  CHECK_THROWS_AS(second(), data_error);
  journal.writer.reset();
  CHECK_NOTHROW(second());
}

TEST_CASE("a warm start reaches back two windows of samples, however long the night") {
  scratch_journal journal;
  engine_settings settings;
  settings.defaults.window = 250;
  // Blocks of 100 one-second ticks, an hour apart. OLD stops early.
  for (int block = 0; block < 20; ++block) {
    journal_record record{{.names = names_of({"BUSY", block < 10 ? "OLD" : "BUSY"})}};
    for (symbol_id i = 0; i < 200; ++i)
      record.ticks.push_back({timestamp{500'000h + block * 1h + i / 2 * 1s}, 1, i % 2});
    journal.writer->write(record, 0);
  }
  const auto first_hour = [&] {
    record_reader reader(journal.folder,
                         find_warm_start({journal.folder, journal_end, [] {}}, settings).value_or(journal_end),
                         journal_end);
    journal_record record;
    REQUIRE(reader.read(record));
    return (record.ticks.front().time.time_since_epoch() - 500'000h) / 1h;
  };
  CHECK(first_hour() == 4);
  settings.symbols = {"BUSY"};
  CHECK(first_hour() == 14);
}
