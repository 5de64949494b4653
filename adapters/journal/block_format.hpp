#pragma once
#include "adapters/journal/frames.hpp"
#include "adapters/journal/journal_record.hpp"

#include <array>
#include <optional>

namespace tickfit {

/// A block is this header, then one zstd frame with a checksum. docs/journal.md gives the frame's content.
struct block_header {
  static constexpr std::string_view magic = "TFJ";
  static constexpr char first_version = '1';
  static constexpr char third_version = '3';
  static constexpr char current_version = third_version;

  std::array<char, 3> mark;
  char version;
  block_kind what;
  block_phase phase;
  std::array<char, 2> zero;
  std::uint32_t frame_size;
  std::uint32_t ticks;
  std::uint64_t serial;  ///< counts blocks; a head has the serial of the block after it
  timestamp earliest;    ///< of its ticks
  timestamp latest;
  std::uint32_t content_size;
  std::uint32_t checksum;  ///< CRC-32 of the 44 bytes before it
};
static_assert(sizeof(block_header) == 48);

/// The header at the front of `bytes`; empty if there is no sound one.
[[nodiscard]] std::optional<block_header> read_header(std::string_view bytes) noexcept;

class block_encoder {
public:
  /// Appends a whole block.
  void append(std::string& out, const journal_record& record, std::uint64_t serial);

private:
  frame_encoder frames_;
  std::string content_;
};

class block_decoder {
public:
  /// False if the frame is damaged.
  [[nodiscard]] bool decode(const block_header& header, std::string_view frame, journal_record& record);

private:
  frame_decoder frames_;
};

}  // namespace tickfit
