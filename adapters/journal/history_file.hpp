#pragma once
#include "adapters/journal/frames.hpp"

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <vector>

namespace tickfit {

/// Where a journal's folder has the dashboard's histories.
[[nodiscard]] std::filesystem::path history_path(const std::filesystem::path& journal);

/// A file of named records, in which the last of a name counts. They are appended, so a crash can tear only the newest,
/// and the file is rewritten once it is mostly old ones. docs/journal.md has its format. Not thread-safe.
class history_file {
public:
  struct record {
    std::string name;
    std::string content;  ///< empty to delete the name
  };
  struct reading {
    bool is_missing = false;
    std::string fault;  ///< empty if all was read
  };

  explicit history_file(std::filesystem::path path) : path_(std::move(path)) {}

  /// Call it first. It gives the latest record of each name that is not damaged. `take` may throw a data_error.
  reading read(const std::function<void(std::string_view name, std::string_view content)>& take);
  /// Throws a data_error if it cannot write. Returns false if earlier records are lost, as when the file was deleted.
  [[nodiscard]] bool append(std::span<const record> records);

private:
  /// Of a record, with its header.
  struct extent {
    std::uint64_t offset;
    std::uint64_t size;
  };

  void rewrite();

  std::filesystem::path path_;
  std::map<std::string, extent, std::less<>> latest_;
  std::uint64_t size_ = 0;
  bool is_sound_ = false;  // so that records can follow its end
  frame_encoder frames_;
};

}  // namespace tickfit
