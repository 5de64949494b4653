#include "adapters/journal/checkpoint_file.hpp"

#include "adapters/journal/stored_form.hpp"
#include "adapters/text/byte_fields.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <isa-l/crc.h>
#include <unistd.h>

namespace tickfit {
namespace {

using namespace byte_fields;

constexpr std::string_view checkpoint_magic = "TFC1";
constexpr std::string_view checkpoint_extension = ".tfc";

/// What a record after the head begins with.
enum class entry_kind : std::uint8_t { end = 0, running = 1, shelved = 2 };

struct record_sizes {
  std::uint32_t frame;
  std::uint32_t content;
};

void put_time(std::string& out, timestamp time) {
  put_number(out, std::bit_cast<std::uint64_t>(time));
}

timestamp take_time(std::string_view& bytes) {
  return std::bit_cast<timestamp>(take_number(bytes));
}

void put_head(std::string& out, const checkpoint_head& head) {
  for (const std::uint64_t number :
       {std::uint64_t{head.build}, head.from.place.segment, head.from.place.offset, head.from.serial})
    put_number(out, number);
  put_text(out, head.packed_settings);
  put_number(out, head.silences.size());
  for (const stored_silence& each : head.silences) {
    put_text(out, each.symbol);
    put_time(out, each.since);
    put_time(out, timestamp{each.usual});
  }
  const event& splits = head.engine.splits;
  put_number(out, splits.ticks.size());
  for (const tick& each : splits.ticks) {
    put_text(out, (*splits.names)[each.symbol]);
    put_time(out, each.time);
    put_number(out, std::bit_cast<std::uint64_t>(each.price));
  }
  put_number(out, head.engine.symbols.size());
  for (const engine_snapshot::symbol& each : head.engine.symbols) {
    put_text(out, each.name);
    put_text(out, each.state);
  }
}

checkpoint_head take_head(std::string_view bytes) {
  checkpoint_head head;
  head.build = static_cast<std::uint32_t>(take_number(bytes));
  head.from = {{take_number(bytes), take_number(bytes)}, take_number(bytes)};
  head.packed_settings = take_text(bytes);
  for (std::uint64_t left = take_number(bytes); left > 0; --left)
    head.silences.push_back({std::string(take_text(bytes)), take_time(bytes), take_time(bytes).time_since_epoch()});
  std::vector<std::string> names;
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    const std::string_view name = take_text(bytes);
    if (names.empty() || names.back() != name) names.emplace_back(name);
    head.engine.splits.ticks.push_back({.time = take_time(bytes),
                                        .price = std::bit_cast<double>(take_number(bytes)),
                                        .symbol = static_cast<symbol_id>(names.size() - 1),
                                        .kind = tick_kind::split});
  }
  head.engine.splits.names = std::make_shared<const std::vector<std::string>>(std::move(names));
  for (std::uint64_t left = take_number(bytes); left > 0; --left)
    head.engine.symbols.push_back({std::string(take_text(bytes)), std::string(take_text(bytes))});
  return head;
}

std::uint64_t number_of_checkpoint(const std::filesystem::path& path) {
  return std::strtoull(path.stem().c_str(), nullptr, 10);
}

}  // namespace

std::uint32_t this_build() {
  static const std::uint32_t checksum = [] {
    constexpr std::size_t bytes_a_read = std::size_t{1} << 16U;
    std::ifstream program("/proc/self/exe", std::ios::binary);
    if (!program) throw_file_error("/proc/self/exe");
    std::string chunk(bytes_a_read, '\0');
    std::uint32_t sum = 0;
    while (const auto size = static_cast<std::size_t>(program.read(chunk.data(), bytes_a_read).gcount()))
      sum = crc32_gzip_refl(sum, reinterpret_cast<const unsigned char*>(chunk.data()), size);
    return sum;
  }();
  return checksum;
}

std::filesystem::path checkpoint_folder(const std::filesystem::path& journal) {
  return journal / "checkpoints";
}

std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& journal) {
  std::vector<std::filesystem::path> found;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(checkpoint_folder(journal), no_folder)) {
    if (entry.path().extension() == checkpoint_extension) found.push_back(entry.path());
  }
  std::ranges::sort(found, std::greater{}, number_of_checkpoint);
  return found;
}

checkpoint_writer::checkpoint_writer(const std::filesystem::path& journal, const checkpoint_head& head)
    : journal_(journal), partial_(checkpoint_folder(journal) / fmt::format("{}.partial", fmt::ptr(this))) {
  std::error_code shows_below;
  // One that was being written when a daemon was killed takes room for nothing.
  for (const auto& entry : std::filesystem::directory_iterator(checkpoint_folder(journal), shows_below)) {
    if (entry.path().extension() == partial_.extension()) unlink(entry.path().c_str());
  }
  std::filesystem::create_directory(checkpoint_folder(journal), shows_below);
  file_.open(partial_, std::ios::binary);
  using enum std::filesystem::perms;
  std::filesystem::permissions(partial_, others_all, std::filesystem::perm_options::remove, shows_below);
  file_ << checkpoint_magic;
  put_head(content_, head);
  write_record();
}

checkpoint_writer::~checkpoint_writer() {
  std::error_code is_gone;
  std::filesystem::remove(partial_, is_gone);
}

void checkpoint_writer::write_record() {
  packed_.clear();
  frames_.append(packed_, content_);
  const record_sizes sizes{static_cast<std::uint32_t>(packed_.size()), static_cast<std::uint32_t>(content_.size())};
  file_.write(reinterpret_cast<const char*>(&sizes), sizeof sizes);
  if (!(file_ << packed_)) throw_file_error(partial_);
  content_.clear();
}

void checkpoint_writer::add(const series_snapshot& series, const shelved_series* shelved) {
  put_number(content_, static_cast<std::uint64_t>(shelved != nullptr ? entry_kind::shelved : entry_kind::running));
  put_text(content_, pack_series(series.stored));
  if (shelved != nullptr) {
    for (const std::size_t number :
         {shelved->weight, std::size_t{shelved->is_symbol}, std::size_t{shelved->missed_ticks}})
      put_number(content_, number);
    put_text(content_, shelved->symbol_state);
  }
  put_number(content_, static_cast<std::uint64_t>(series.tasks_ahead));
  for (const series_snapshot::stage& each : series.stages) {
    put_text(content_, each.recipe);
    put_text(content_, each.state);
  }
  write_record();
}

std::uint64_t checkpoint_writer::finish(std::uint64_t end_serial) {
  put_number(content_, static_cast<std::uint64_t>(entry_kind::end));
  put_number(content_, end_serial);
  write_record();
  const auto size = static_cast<std::uint64_t>(file_.tellp());
  file_.close();
  if (!file_) throw_file_error(partial_);

  const std::vector<std::filesystem::path> earlier = list_checkpoints(journal_);
  const std::uint64_t number = earlier.empty() ? 1 : number_of_checkpoint(earlier.front()) + 1;
  const std::filesystem::path path =
      checkpoint_folder(journal_) / fmt::format("{:010}{}", number, checkpoint_extension);
  if (std::rename(partial_.c_str(), path.c_str()) != 0) throw_file_error(path);
  // The one before is what a power cut leaves, so it must be on the disk before any other goes. By now it mostly is.
  if (earlier.size() < 2 || fdatasync(descriptor(earlier.front(), O_RDONLY).number()) != 0) return size;
  for (const std::filesystem::path& old : std::span{earlier}.subspan(1)) unlink(old.c_str());
  return size;
}

checkpoint_reader::checkpoint_reader(const std::filesystem::path& path) : file_(path, std::ios::binary) {
  std::string magic(checkpoint_magic.size(), '\0');
  if (!file_) throw data_error(std::generic_category().message(errno));
  file_.read(magic.data(), std::ssize(magic));
  if (magic != checkpoint_magic) throw data_error("it is damaged, or of a later format");
  head_ = take_head(read_record());
}

std::string_view checkpoint_reader::read_record() {
  record_sizes sizes{};
  file_.read(reinterpret_cast<char*>(&sizes), sizeof sizes);
  // The frame grows as it is read, so that a damaged size takes no more memory than the file has bytes.
  constexpr std::size_t bytes_a_read = std::size_t{1} << 20U;
  for (packed_.clear(); file_ && packed_.size() < sizes.frame;) {
    const std::size_t chunk = std::min(bytes_a_read, sizes.frame - packed_.size());
    packed_.resize(packed_.size() + chunk);
    file_.read(&packed_[packed_.size() - chunk], static_cast<std::streamsize>(chunk));
  }
  if (!file_) throw data_error("it is cut short");
  const std::optional<std::string_view> content = frames_.decode(packed_, sizes.content);
  if (!content) throw data_error("it is damaged");
  return *content;
}

std::optional<checkpoint_entry> checkpoint_reader::next() {
  std::string_view bytes = read_record();
  const auto kind = static_cast<entry_kind>(take_number(bytes));
  if (kind == entry_kind::end) {
    end_serial_ = take_number(bytes);
    return std::nullopt;
  }
  const bool is_exact = head_.build == this_build();
  checkpoint_entry entry{{unpack_series(take_text(bytes))}, std::nullopt};
  if (kind == entry_kind::shelved) {
    shelved_series& shelved = entry.shelved.emplace();
    shelved.name = entry.series.stored.name;
    shelved.recipe = entry.series.stored.recipe;
    shelved.weight = take_number(bytes);
    shelved.is_symbol = take_number(bytes) != 0;
    shelved.missed_ticks = take_number(bytes) != 0;
    const std::string_view state = take_text(bytes);
    if (is_exact) shelved.symbol_state = state;
  }
  entry.series.tasks_ahead = static_cast<std::int64_t>(take_number(bytes));
  while (is_exact && !bytes.empty())
    entry.series.stages.push_back({std::string(take_text(bytes)), std::string(take_text(bytes))});
  return entry;
}

}  // namespace tickfit
