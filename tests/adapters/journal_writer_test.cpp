#include "adapters/journal/journal_writer.hpp"
#include "adapters/journal/record_reader.hpp"
#include "adapters/text/errors.hpp"

#include <doctest/doctest.h>
#include <numeric>
#include <random>
#include <unistd.h>

namespace tickfit::testing {
namespace {

constexpr std::uint64_t no_journal_limit = std::uint64_t{1} << 40U;
constexpr std::size_t ticks_per_test_block = 1000;

/// A journal's folder, on a disk whose size and health a test decides.
struct test_disk {
  test_disk() = default;
  test_disk(const test_disk&) = delete;
  test_disk& operator=(const test_disk&) = delete;
  ~test_disk() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  [[nodiscard]] segment_writer::disk_write writes() {
    return [this](int file, std::string_view bytes, std::uint64_t offset) -> std::int64_t {
      const int cause = used() + bytes.size() > capacity ? ENOSPC : fault.load();
      if (cause == 0) return segment_writer::write_to_disk(file, bytes, offset);
      static_cast<void>(segment_writer::write_to_disk(file, bytes.substr(0, bytes.size() / 2), offset));
      errno = cause;
      return -1;
    };
  }
  [[nodiscard]] std::uint64_t used() const {
    std::uint64_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder)) bytes += file.file_size();
    return bytes;
  }
  /// The numbers of the blocks that it holds, which must be undamaged.
  [[nodiscard]] std::vector<std::int64_t> blocks() const {
    std::vector<std::int64_t> numbers;
    record_reader reader(folder, {}, journal_end, [](const std::string& damage) { FAIL(damage); });
    for (journal_record record; reader.read(record);) {
      if (!record.ticks.empty()) numbers.push_back(record.ticks.front().time.time_since_epoch().count());
    }
    return numbers;
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() / ("tickfit-disk-" + std::to_string(getpid()));
  std::uint64_t capacity = UINT64_MAX;
  std::atomic<int> fault = 0;
};

/// About 8 kB, which do not compress.
journal_record numbered_block(std::int64_t number) {
  journal_record record;
  record.names = std::make_shared<const std::vector<std::string>>(1, "A");
  std::mt19937_64 random(static_cast<std::uint64_t>(number));
  record.ticks.resize(ticks_per_test_block);
  for (tick& each : record.ticks) each = {timestamp{duration{number}}, static_cast<double>(random()), 0};
  return record;
}

std::vector<std::int64_t> numbers_from(std::int64_t first, std::int64_t end) {
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void ignore_note(const std::string& /*line*/) {}

TEST_CASE("on a full disk the oldest segments make room for the newest") {
  test_disk disk;
  disk.capacity = 500'000;
  segment_writer writer(disk.folder, no_journal_limit, ignore_note, disk.writes());
  for (std::int64_t number = 0; number < 300; ++number) writer.write(numbered_block(number), 0);
  const std::vector<std::int64_t> kept = disk.blocks();
  CHECK(kept == numbers_from(kept.front(), 300));
  CHECK(disk.used() > disk.capacity * 3 / 4);
}

TEST_CASE("a disk that stays full whatever is deleted does not cost the whole journal") {
  test_disk disk;
  segment_writer writer(disk.folder, 2'000'000, ignore_note, disk.writes());
  for (std::int64_t number = 0; number < 100; ++number) writer.write(numbered_block(number), 0);
  disk.fault = ENOSPC;
  for (int attempt = 0; attempt < 50; ++attempt) CHECK_THROWS_AS(writer.write(numbered_block(100), 0), data_error);
  CHECK(disk.blocks().size() > 75);
}

TEST_CASE("a failure that passes loses nothing, and one that lasts until the end is counted") {
  for (const bool passes : {true, false}) {
    test_disk disk;
    disk.fault = EIO;
    journal_writer writer(disk.folder, no_journal_limit, ignore_note, disk.writes());
    for (std::int64_t number = 0; number < 5; ++number) writer.submit(numbered_block(number));
    while (writer.status().state != "failing") std::this_thread::yield();
    if (passes) disk.fault = 0;
    writer.close();
    CHECK(disk.blocks() == numbers_from(0, passes ? 5 : 0));
    CHECK(writer.status().lost == (passes ? 0 : 5 * ticks_per_test_block));
  }
}

TEST_CASE("a deleted folder is made and locked again") {
  const test_disk disk;
  segment_writer writer(disk.folder, no_journal_limit, ignore_note);
  writer.write(numbered_block(0), 0);
  std::filesystem::remove_all(disk.folder);
  writer.write(numbered_block(1), 0);
  CHECK(disk.blocks() == numbers_from(1, 2));
  CHECK_THROWS_WITH(segment_writer(disk.folder, no_journal_limit, ignore_note), doctest::Contains("another daemon"));
}

TEST_CASE("reading one segment does not list the folder, so a walk over many is not quadratic") {
  const test_disk disk;
  REQUIRE_THROWS_AS(static_cast<void>(list_segments(disk.folder)), data_error);
  CHECK_FALSE(block_reader(disk.folder, {7, 0}, {7, UINT64_MAX}).next());
}

}  // namespace
}  // namespace tickfit::testing
