#include "adapters/journal/history_file.hpp"

#include "adapters/journal/segments.hpp"
#include "adapters/text/byte_fields.hpp"

#include <cstring>
#include <fcntl.h>
#include <fmt/core.h>
#include <fstream>
#include <unistd.h>

namespace tickfit {
namespace {

constexpr std::string_view history_magic = "TFH1";

struct history_header {
  std::uint32_t frame_size;
  std::uint32_t content_size;
};

/// Zero if there is no such file.
std::uint64_t size_of_history(const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

/// Reads records, wherever they are.
struct history_frames {
  /// Sets `record_size`. Empty if the record is damaged.
  std::optional<std::string_view> read(std::uint64_t offset) {
    history_header header{};
    file.seekg(static_cast<std::streamoff>(offset));
    file.read(reinterpret_cast<char*>(&header), sizeof header);
    record_size = sizeof header + header.frame_size;
    if (!file || offset + record_size > file_size) return std::nullopt;
    frame.resize(header.frame_size);
    file.read(frame.data(), std::ssize(frame));
    return decoder.decode(frame, header.content_size);
  }

  std::ifstream file;
  std::uint64_t file_size;
  std::uint64_t record_size = 0;
  std::string frame = {};
  frame_decoder decoder = {};
};

}  // namespace

std::filesystem::path history_path(const std::filesystem::path& journal) {
  return journal / "dashboard.tfh";
}

history_file::reading
history_file::read(const std::function<void(std::string_view name, std::string_view content)>& take) {
  size_ = size_of_history(path_);
  history_frames records{std::ifstream(path_, std::ios::binary), size_};
  if (!records.file && errno == ENOENT) return {true, {}};
  if (!records.file) return {false, std::generic_category().message(errno)};
  std::string magic(history_magic.size(), '\0');
  records.file.read(magic.data(), std::ssize(magic));
  if (magic != history_magic) return {false, "it is damaged, or of a later format"};

  std::optional<std::uint64_t> first_damage;
  for (std::uint64_t offset = magic.size(); offset < size_ && records.file; offset += records.record_size) {
    try {
      std::string_view content = records.read(offset).value_or("");
      const std::string name(byte_fields::take_text(content));
      latest_.erase(name);
      if (!content.empty()) latest_[name] = {offset, records.record_size};
    } catch (const data_error&) {
      first_damage = first_damage.value_or(offset);
    }
  }
  records.file.clear();
  for (const auto& [name, place] : latest_) {
    try {
      std::string_view content = records.read(place.offset).value_or("");
      static_cast<void>(byte_fields::take_text(content));
      take(name, content);
    } catch (const data_error&) {
      first_damage = first_damage.value_or(place.offset);
    }
  }
  is_sound_ = !first_damage;
  return {false, first_damage ? fmt::format("it is damaged or cut short at byte {}", *first_damage) : ""};
}

bool history_file::append(std::span<const record> records) {
  constexpr std::uint64_t spare_bytes = std::uint64_t{1} << 20U;
  const bool has_earlier = latest_.empty() || size_of_history(path_) >= size_;
  if (!has_earlier) latest_.clear();
  std::uint64_t needed = 0;
  for (const auto& [name, place] : latest_) needed += place.size;
  if (!is_sound_ || size_of_history(path_) != size_ || size_ > 2 * needed + spare_bytes) rewrite();

  is_sound_ = false;
  std::ofstream file(path_, std::ios::binary | std::ios::app);
  for (const record& each : records) {
    std::string content;
    byte_fields::put_text(content, each.name);
    content += each.content;
    std::string packed(sizeof(history_header), '\0');
    frames_.append(packed, content);
    const history_header header{static_cast<std::uint32_t>(packed.size() - sizeof(history_header)),
                                static_cast<std::uint32_t>(content.size())};
    std::memcpy(packed.data(), &header, sizeof header);
    if (!(file << packed << std::flush)) throw_file_error(path_);
    latest_.erase(each.name);
    if (!each.content.empty()) latest_[each.name] = {size_, packed.size()};
    size_ += packed.size();
  }
  is_sound_ = true;
  return has_earlier;
}

/// The copy takes the file's name only once it is on the disk.
void history_file::rewrite() {
  const std::filesystem::path partial = std::filesystem::path(path_) += ".partial";
  const descriptor made(partial, O_WRONLY | O_CREAT | O_TRUNC);
  if (made.number() < 0) throw_file_error(partial);
  std::ifstream from(path_, std::ios::binary);
  std::ofstream to(partial, std::ios::binary);
  to << history_magic;
  auto moved = latest_;
  std::uint64_t size = history_magic.size();
  std::string bytes;
  for (auto& [name, place] : moved) {
    bytes.resize(place.size);
    from.seekg(static_cast<std::streamoff>(std::exchange(place.offset, size)));
    from.read(bytes.data(), std::ssize(bytes));
    to << bytes;
    size += place.size;
  }
  to.close();
  const bool is_whole = to && (moved.empty() || (from && fdatasync(made.number()) == 0));
  if (!is_whole || std::rename(partial.c_str(), path_.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    errno = cause;
    throw_file_error(path_);
  }
  latest_ = std::move(moved);
  size_ = size;
}

}  // namespace tickfit
