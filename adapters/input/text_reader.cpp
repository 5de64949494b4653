#include "adapters/input/text_reader.hpp"

#include "adapters/input/record_decoder.hpp"
#include "adapters/input/row_index.hpp"
#include "adapters/input/table_shape.hpp"
#include "adapters/text/numbers.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <filesystem>

namespace tickfit {
namespace {

/// Parses runs of regular rows into batches. What it gives does not depend on the runs that it has seen.
class batch_parser {
public:
  /// `rows` must outlive it.
  explicit batch_parser(const layout& rows)
      : layout_(&rows), times_(rows), time_(column_number(rows.records.front().time)),
        symbol_(column_number(rows.records.front().symbol)),
        price_(column_number(has_quotes() ? rows.records.front().bid : rows.records.front().price)),
        ask_(has_quotes() ? column_number(rows.records.front().ask) : 0),
        split_(column_number(rows.records.front().split)), volume_(column_number(rows.records.front().volume)) {}

  [[nodiscard]] static bool suits(const layout& rows) {
    const auto in_row = [&rows](const std::string& field) {
      return column_number(field) >= 1 && column_number(field) <= rows.min_columns;
    };
    const record_layout& record = rows.records.front();
    return suits_batches(rows) && rows.records.size() == 1 && rows.separator != ' ' && in_row(record.time) &&
           (record.symbol.empty() || in_row(record.symbol)) &&
           (record.price.empty() ? in_row(record.bid) && in_row(record.ask) : in_row(record.price));
  }

  /// Leaves the batch with no rows if the lines are not regular. Its names point into them.
  void parse(std::string_view lines, column_batch& batch) {
    const std::size_t rows = index_.build(lines, layout_->separator) ? index_.rows() : 0;
    batch.times.resize(rows);
    if (rows == 0) return;
    if (index_.columns() < layout_->min_columns || index_.columns() > layout_->max_columns) {
      std::ranges::fill(batch.times, column_batch::general_row);
      return;
    }
    parse_times(batch);
    parse_numbers(price_, batch.prices, batch);
    if (ask_ != 0) parse_numbers(ask_, batch.asks, batch);
    for (std::size_t row = 0; ask_ != 0 && row < rows; ++row) {
      if (!is_plain_quote(batch.prices[row], batch.asks[row])) batch.times[row] = column_batch::general_row;
    }
    if (split_ != 0 && split_ <= index_.columns()) single_out_splits(batch);
    if (volume_ != 0 && volume_ <= index_.columns()) single_out_idle_days(batch);
    if (symbol_ == 0) return;
    batch.names.resize(rows);
    row_index::cursor names = index_.column(symbol_);
    for (std::string_view& name : batch.names) name = names.next();
  }

private:
  [[nodiscard]] bool has_quotes() const noexcept { return layout_->records.front().price.empty(); }

  void parse_times(column_batch& batch) {
    row_index::cursor fields = index_.column(time_);
    for (timestamp& time : batch.times) {
      if (!times_.read_alone(fields.next(), time)) time = column_batch::general_row;
    }
  }

  void parse_numbers(std::size_t column, std::vector<double>& numbers, column_batch& batch) const {
    const char decimal_mark = layout_->decimal_mark;
    row_index::cursor fields = index_.column(column);
    numbers.resize(batch.times.size());
    for (double& number : numbers) {
      if (!read_usable(fields.next(), decimal_mark, number)) [[unlikely]]
        batch.times[static_cast<std::size_t>(&number - numbers.data())] = column_batch::general_row;
    }
  }

  void single_out_splits(column_batch& batch) const {
    row_index::cursor fields = index_.column(split_);
    for (timestamp& time : batch.times) {
      const std::string_view cell = fields.next();
      const bool none = cell == "0.0" || cell == "1.0" || cell == "0" || cell == "1" || cell.empty();
      if (!none) time = column_batch::general_row;
    }
  }

  void single_out_idle_days(column_batch& batch) const {
    row_index::cursor fields = index_.column(volume_);
    for (std::size_t row = 0; row < batch.times.size(); ++row) {
      const std::string_view cell = fields.next();
      const bool may_be_zero = !cell.empty() && cell.front() <= '0';
      if (may_be_zero && may_repeat(batch.prices, row, symbol_ == 0 ? 1 : 0))
        batch.times[row] = column_batch::general_row;
    }
  }

  const layout* layout_;
  time_reader times_;
  row_index index_;
  // Columns from 1, or 0 for none. `price_` is the bid if there is an ask.
  std::size_t time_;
  std::size_t symbol_;
  std::size_t price_;
  std::size_t ask_;
  std::size_t split_;
  std::size_t volume_;
};

/// A chunk that was read ahead, with a batch for each run of lines that the reader is expected to ask for.
class parsed_chunk {
public:
  parsed_chunk(std::shared_ptr<const text_chunk> chunk, const layout& rows, thread_pool* pool)
      : chunk_(std::move(chunk)), job_(pool, [this, &rows] { parse(rows); }) {}

  [[nodiscard]] std::uint64_t end() const noexcept { return chunk_->offset + chunk_->size; }

  /// Null if no run has this place in the file and this size.
  [[nodiscard]] const column_batch* find(std::uint64_t offset, std::size_t size) {
    if (offset < chunk_->offset) return nullptr;
    if (!finished_) job_.finish();
    finished_ = true;
    const auto found = std::ranges::find(runs_, offset, &run::offset);
    return found != runs_.end() && found->size == size ? &found->batch : nullptr;
  }

private:
  struct run {
    std::uint64_t offset;
    std::size_t size;
    column_batch batch;
  };

  void parse(const layout& rows) {
    batch_parser parser(rows);
    const std::string_view text{chunk_->bytes.data(), chunk_->size};
    // The reader takes a line alone after the end of a chunk, and after an irregular run.
    bool skip_line = true;
    for (std::size_t at = 0; at < text.size();) {
      if (skip_line) at = std::min(text.find('\n', at), text.size() - 1) + 1;
      const std::string_view lines = first_run(text.substr(at), '\n');
      column_batch& batch = runs_.emplace_back(run{chunk_->offset + at, lines.size(), {}}).batch;
      parser.parse(lines, batch);
      at += lines.size();
      skip_line = batch.times.empty();
    }
  }

  std::shared_ptr<const text_chunk> chunk_;
  std::vector<run> runs_;
  bool finished_ = false;
  early_job job_;  // last, so that it ends before what it uses
};

class text_reader final : public input_reader {
public:
  text_reader(line_reader lines, const read_options& options, const reader_context& context)
      : input_reader(describe_file(lines, options), context), lines_(std::move(lines)),
        decoder_(description_.layout, *context.symbols, counts_, context.contracts), pool_(context.pool) {
    for (std::string_view line; lines_.line_number() < description_.lines_before_data;) lines_.next(line);
    if (!batch_parser::suits(description_.layout)) return;
    parser_.emplace(description_.layout);
    std::error_code unknown;
    if (description_.path != standard_input && std::filesystem::is_regular_file(description_.path, unknown))
      chunks_ahead_ = context.chunks_ahead;
  }

  [[nodiscard]] symbol_counts counts_of(symbol_id symbol) const noexcept override { return decoder_.counts_of(symbol); }
  [[nodiscard]] std::uint64_t bytes_read() const noexcept override { return lines_.source().position(); }

private:
  bool decode_rows(std::vector<tick>& ticks) override {
    const std::string_view lines = lines_.peek();
    if (const column_batch& batch = batch_of(lines); !batch.times.empty()) {
      decode_batch(batch, lines.size(), ticks);
      return true;
    }
    std::string_view line;
    for (std::size_t bytes = 0; bytes <= lines.size() && ticks.size() < ticks_per_block; bytes += line.size() + 1) {
      if (!lines_.next_row(line)) return false;
      decode_line(line, lines_.row_line_number(), ticks);
    }
    return true;
  }

  /// The batch of the next lines, which has no rows if they are not regular.
  const column_batch& batch_of(std::string_view lines) {
    while (!ahead_.empty() && ahead_.front().end() <= lines_.offset()) ahead_.pop_front();
    while (ahead_.size() < chunks_ahead_) {
      std::shared_ptr<const text_chunk> chunk = lines_.read_ahead();
      if (!chunk) break;
      ahead_.emplace_back(std::move(chunk), description_.layout, pool_);
    }
    if (!ahead_.empty()) {
      if (const column_batch* const parsed = ahead_.front().find(lines_.offset(), lines.size())) return *parsed;
    }
    if (parser_) parser_->parse(lines, batch_);
    return batch_;
  }

  void decode_batch(const column_batch& batch, std::size_t bytes, std::vector<tick>& ticks) {
    const std::uint64_t lines_before = lines_.line_number();
    const std::uint64_t end = lines_.offset() + bytes;
    std::string_view line;
    for (std::size_t row = decoder_.finish(batch, 0, ticks); row < batch.times.size();
         row = decoder_.finish(batch, row + 1, ticks)) {
      while (lines_.line_number() <= lines_before + row) lines_.next(line);
      decode_line(line, lines_.line_number(), ticks);
    }
    lines_.skip_to(end, lines_before + batch.times.size());
  }

  void decode_line(std::string_view line, std::uint64_t number, std::vector<tick>& ticks) {
    if (is_blank_row(line, description_.layout.separator)) return;
    if (!description_.timed) decoder_.stamp_untimed(row_stamp(counts_.records));
    if (const char* const fault = decoder_.decode(line, ticks)) reject(line, number, fault);
  }

  line_reader lines_;
  record_decoder decoder_;
  std::optional<batch_parser> parser_;  // empty if every line is decoded alone
  column_batch batch_;
  thread_pool* pool_;
  std::size_t chunks_ahead_ = 0;
  std::list<parsed_chunk> ahead_;
};

}  // namespace

std::unique_ptr<input_reader> open_text(const file_input& input, const reader_context& context) {
  return std::make_unique<text_reader>(line_reader(input.path), input.options, context);
}

}  // namespace tickfit
