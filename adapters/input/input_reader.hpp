#pragma once
#include "adapters/input/file_description.hpp"
#include "adapters/input/input_counts.hpp"
#include "adapters/input/tick_source.hpp"
#include "adapters/input/tick_spool.hpp"

#include <optional>

namespace tickfit {

class contract_table;
class data_frame;
class symbol_table;
class thread_pool;

struct file_input {
  std::string path;
  read_options options;
  data_frame* frame = nullptr;  ///< read in place of the file, if there is one; it must outlive the reading
};

/// What the readers of one set of files share. The tables and the pool must outlive them.
struct reader_context {
  symbol_table* symbols = nullptr;
  thread_pool* pool = nullptr;
  std::size_t chunks_ahead = 0;  ///< how many chunks each reader may have on the pool
  contract_table* contracts = nullptr;
  std::size_t inputs = 1;  ///< how many are open together
};

/// The ticks of one input of any format, oldest first, in bounded memory. Malformed rows are counted and skipped; an
/// input with no tick at all, or with too many symbols, is a data_error.
class input_reader : public tick_source {
public:
  bool read(std::vector<tick>& ticks) final;

  [[nodiscard]] const file_description& description() const noexcept { return description_; }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }
  [[nodiscard]] virtual symbol_counts counts_of(symbol_id symbol) const noexcept = 0;
  [[nodiscard]] virtual std::uint64_t bytes_read() const noexcept = 0;

protected:
  input_reader(file_description description, const reader_context& context);

  /// Appends the ticks of some more rows; false at the end.
  virtual bool decode_rows(std::vector<tick>& ticks) = 0;
  /// Counts a row that gave this fault as malformed, unless it is a repeated header or a comment.
  void reject(std::string_view row, std::uint64_t number, const char* fault);

  file_description description_;
  input_counts counts_;

private:
  bool read_forwards(std::vector<tick>& ticks);
  bool read_backwards(std::vector<tick>& ticks);

  std::size_t max_symbols_;
  duration delay_;
  std::optional<daily_rows> daily_;
  bool any_tick_ = false;
  std::optional<tick_spool> spool_;  // of a newest-first file
  std::vector<tick_spool::block> spooled_;
};

}  // namespace tickfit
