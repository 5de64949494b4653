#pragma once
#include "adapters/journal/block_format.hpp"
#include "adapters/journal/segments.hpp"

#include <functional>

namespace tickfit {

/// Is told of each fault in a journal, in words.
using fault_handler = std::function<void(const std::string&)>;

struct located_block {
  block_place place;
  block_header header;
};

/// Walks the whole blocks of a journal, which a daemon may be writing, and passes over damage.
class block_reader {
public:
  /// Reads the blocks in [from, until). Throws a data_error if a file cannot be read, or is of a later format.
  block_reader(std::filesystem::path folder, block_place from, block_place until, fault_handler on_fault = {});

  [[nodiscard]] std::optional<located_block> next();

  /// Reads any block that `next` has given. False if it is damaged or gone.
  [[nodiscard]] bool load(const located_block& block, journal_record& record);
  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

private:
  [[nodiscard]] std::optional<located_block> next_in_segment();
  /// False if it has been deleted.
  [[nodiscard]] bool open(std::uint64_t segment);
  [[nodiscard]] std::string_view read(std::uint64_t offset, std::size_t most);
  [[nodiscard]] std::uint64_t find_header(std::uint64_t offset);
  void report(block_place place, std::string_view fault) const;

  std::filesystem::path folder_;
  std::vector<std::uint64_t> segments_;  // those left, last first
  block_place next_;
  block_place until_;
  fault_handler on_fault_;
  std::optional<descriptor> file_;
  std::uint64_t open_segment_ = 0;
  std::uint64_t file_size_ = 0;
  std::string bytes_;
  block_decoder decoder_;
};

}  // namespace tickfit
