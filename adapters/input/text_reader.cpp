#include "adapters/input/text_reader.hpp"

#include "adapters/input/batch_parser.hpp"
#include "adapters/input/record_decoder.hpp"
#include "adapters/input/table_shape.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <filesystem>

namespace tickfit {
namespace {

/// A chunk that was read ahead, with a batch for each run of lines that the reader is expected to ask for. It serves
/// one chunk after another, and keeps its room.
class parsed_chunk {
public:
  /// The layout must outlive it.
  explicit parsed_chunk(const layout& rows) : parser_(rows) {}

  void begin(std::shared_ptr<const text_chunk> chunk, thread_pool* pool) {
    job_.reset();
    chunk_ = std::move(chunk);
    finished_ = false;
    job_.emplace(pool, [this] { parse(); });
  }

  [[nodiscard]] std::uint64_t end() const noexcept { return chunk_->offset + chunk_->size; }

  /// Null if no run has this place in the file and this size.
  [[nodiscard]] const column_batch* find(std::uint64_t offset, std::size_t size) {
    if (offset < chunk_->offset) return nullptr;
    if (job_ && !finished_) job_->finish();
    finished_ = true;
    const std::span parsed = std::span{runs_}.first(run_count_);
    const auto found = std::ranges::find(parsed, offset, &run::offset);
    return found != parsed.end() && found->size == size ? &found->batch : nullptr;
  }

private:
  struct run {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    batch_parser::parsed_rows batch;
  };

  void parse() {
    const std::string_view text{chunk_->bytes.data(), chunk_->size};
    // The reader takes a line alone after the end of a chunk, and after an irregular run.
    bool skip_line = true;
    run_count_ = 0;
    parser_.forget_labels();
    for (std::size_t at = 0; at < text.size(); ++run_count_) {
      if (skip_line) at = std::min(text.find('\n', at), text.size() - 1) + 1;
      const std::string_view lines = first_run(text.substr(at), '\n');
      run& next = run_count_ < runs_.size() ? runs_[run_count_] : runs_.emplace_back();
      next.offset = chunk_->offset + at;
      next.size = lines.size();
      parser_.parse(lines, next.batch);
      at += lines.size();
      skip_line = next.batch.times.empty();
    }
    for (run& each : runs_) each.batch.labels = parser_.labels();
  }

  batch_parser parser_;
  std::shared_ptr<const text_chunk> chunk_;
  std::vector<run> runs_;
  std::size_t run_count_ = 0;
  bool finished_ = false;
  std::optional<early_job> job_;  // last, so that it ends before what it uses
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
    while (!ahead_.empty() && ahead_.front().end() <= lines_.offset())
      spare_.splice(spare_.begin(), ahead_, ahead_.begin());
    while (ahead_.size() < chunks_ahead_) {
      std::shared_ptr<const text_chunk> chunk = lines_.read_ahead();
      if (!chunk) break;
      if (spare_.empty()) spare_.emplace_back(description_.layout);
      ahead_.splice(ahead_.end(), spare_, spare_.begin());
      ahead_.back().begin(std::move(chunk), pool_);
    }
    if (!ahead_.empty()) {
      if (const column_batch* const parsed = ahead_.front().find(lines_.offset(), lines.size())) return *parsed;
    }
    if (!parser_) return batch_;
    parser_->forget_labels();
    parser_->parse(lines, batch_);
    batch_.labels = parser_->labels();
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
  batch_parser::parsed_rows batch_;
  thread_pool* pool_;
  std::size_t chunks_ahead_ = 0;
  std::list<parsed_chunk> ahead_;
  std::list<parsed_chunk> spare_;
};

}  // namespace

std::unique_ptr<input_reader> open_text(const file_input& input, const reader_context& context) {
  return std::make_unique<text_reader>(line_reader(input.path), input.options, context);
}

}  // namespace tickfit
