#pragma once
#include "adapters/journal/block_format.hpp"
#include "adapters/journal/segments.hpp"
#include "tickfit/engine/snapshot.hpp"

#include <fstream>

namespace tickfit {

/// How long a symbol had been silent by the wall clock.
struct stored_silence {
  std::string symbol;
  timestamp since;
  duration usual{};
};

/// The first record of a checkpoint.
struct checkpoint_head {
  std::uint32_t build = 0;  ///< as `this_build` gave it; any other must do without the exact states
  journal_mark from;        ///< the engine's events go on from here
  std::string packed_settings;
  std::vector<stored_silence> silences;
  engine_snapshot engine;  ///< its shelf is in the records that follow
};

/// One of the others: a series that was running, or one that was on the shelf.
struct checkpoint_entry {
  series_snapshot series;
  std::optional<shelved_series> shelved;  ///< without its snapshot
};

/// Tells builds apart, by a checksum of the running program.
[[nodiscard]] std::uint32_t this_build();

[[nodiscard]] std::filesystem::path checkpoint_folder(const std::filesystem::path& journal);
/// Newest first.
[[nodiscard]] std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& journal);

/// Writes a checkpoint, which gets its name only once it is whole. Each call throws a data_error if it cannot write.
class checkpoint_writer {
public:
  checkpoint_writer(const std::filesystem::path& journal, const checkpoint_head& head);
  /// Removes one that is not finished.
  ~checkpoint_writer();
  checkpoint_writer(const checkpoint_writer&) = delete;
  checkpoint_writer& operator=(const checkpoint_writer&) = delete;

  /// Those on the shelf come first.
  void add(const series_snapshot& series, const shelved_series* shelved);
  /// No series had got further than the block before `end_serial`. It keeps the checkpoint before, and deletes any
  /// others. Returns the size in bytes.
  std::uint64_t finish(std::uint64_t end_serial);

private:
  void write_record();

  std::filesystem::path journal_;
  std::filesystem::path partial_;
  std::ofstream file_;
  frame_encoder frames_;
  std::string content_;
  std::string packed_;
};

/// Each call throws a data_error if the file is damaged, or of a later format.
class checkpoint_reader {
public:
  explicit checkpoint_reader(const std::filesystem::path& path);

  [[nodiscard]] checkpoint_head& head() noexcept { return head_; }
  /// Empty after the last. It has exact states only if this build wrote them.
  [[nodiscard]] std::optional<checkpoint_entry> next();
  /// As `checkpoint_writer::finish` was given it; known after the last entry.
  [[nodiscard]] std::uint64_t end_serial() const noexcept { return end_serial_; }

private:
  [[nodiscard]] std::string_view read_record();

  std::ifstream file_;
  frame_decoder frames_;
  std::string packed_;
  checkpoint_head head_;
  std::uint64_t end_serial_ = 0;
};

}  // namespace tickfit
