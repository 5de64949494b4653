#include "adapters/input/file_set.hpp"

#include "adapters/input/columnar_input.hpp"
#include "adapters/input/data_frame.hpp"
#include "adapters/input/file_identity.hpp"
#include "adapters/input/file_name.hpp"
#include "adapters/input/frame_reader.hpp"
#include "adapters/input/journal_ticks.hpp"
#include "adapters/input/text_reader.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

struct input_format {
  bool (*accepts)(const file_input&);
  std::unique_ptr<input_reader> (*open)(const file_input&, const reader_context&);
};

std::unique_ptr<input_reader> open_callers_frame(const file_input& input, const reader_context& context) {
  const auto keep = [](data_frame* /*frame*/) {};
  return open_frame({input.frame, keep}, input, context);
}

std::unique_ptr<input_reader> open_columnar_file(const file_input& input, const reader_context& context) {
  return open_frame(open_columnar(input.path, context.inputs), input, context);
}

/// The first format that accepts an input reads it.
constexpr std::array input_formats{
    input_format{[](const file_input& input) { return input.frame != nullptr; }, open_callers_frame},
    input_format{[](const file_input& input) { return reads_as_columnar(input.path); }, open_columnar_file},
    input_format{[](const file_input& /*input*/) { return true; }, open_text},
};

std::unique_ptr<input_reader> open_reader(const file_input& input, const reader_context& context) {
  const auto accepts = [&input](const input_format& format) { return format.accepts(input); };
  return std::ranges::find_if(input_formats, accepts)->open(input, context);
}

/// Each file gets enough chunks to keep the pool busy, within a limit for all files together.
std::size_t chunks_ahead_for(const thread_pool* pool, std::size_t files) noexcept {
  constexpr std::size_t per_thread = 3;
  constexpr std::size_t most_in_all = 256;
  return pool == nullptr ? 0 : std::min(per_thread * pool->size(), most_in_all / files);
}

std::optional<std::uint64_t> size_of(const file_input& input) {
  if (input.frame != nullptr) return input.frame->total_rows;
  std::error_code unsized;
  const std::uintmax_t size = std::filesystem::file_size(input.path, unsized);
  return unsized ? std::nullopt : std::optional<std::uint64_t>{size};
}

/// The first zone that any input is given.
zone zone_of_days(std::span<const file_input> inputs) {
  for (const file_input& input : inputs) {
    if (const std::string& name = input.options.base_layout.zone; name != "UTC") return zone(name);
  }
  return zone();
}

}  // namespace

file_set::file_set(std::span<const file_input> inputs, std::size_t max_symbols, const symbol_choice& choice,
                   time_span span, thread_pool* pool)
    : symbols_(max_symbols, choice), span_(span) {
  if (inputs.empty()) throw usage_error("name a file to read, or - for standard input");
  if (inputs.size() > max_files)
    throw usage_error(fmt::format("at most {} files can be read at once, not {}", max_files, inputs.size()));
  const reader_context context{&symbols_, pool, chunks_ahead_for(pool, inputs.size()), &contracts_, inputs.size()};
  std::vector<const file_input*> opened;
  for (const file_input& input : inputs) {
    if (input.frame == nullptr && is_journal(input.path)) {
      journals_.push_back(std::make_unique<journal_ticks>(input.path, span, symbols_));
    } else {
      files_.push_back(open_reader(input, context));
      opened.push_back(&input);
    }
    const std::optional<std::uint64_t> size = size_of(input);
    total_bytes_ = total_bytes_ && size ? std::optional{*total_bytes_ + *size} : std::nullopt;
  }
  for (const std::size_t each : files_to_name_apart(files_)) {
    file_input named = *opened[each];
    if (std::error_code unknown; named.frame != nullptr || !std::filesystem::is_regular_file(named.path, unknown))
      continue;
    named.options.fields.name = symbol_from_name(named.path, "");
    files_[each] = open_reader(named, context);
  }
  refuse_namesakes(files_);
  refuse_untimed_merge(files_);
  std::vector<tick_source*> sources;
  sources.reserve(inputs.size());
  for (std::size_t file = 0, journal = 0; const file_input& input : inputs) {
    if (file < opened.size() && opened[file] == &input) {
      sources.push_back(files_[file++].get());
    } else {
      sources.push_back(journals_[journal++].get());
    }
  }
  const zone days = zone_of_days(inputs);
  merge_ = std::make_unique<time_merge>(sources, days);
  last_stage_ = merge_.get();
  watch_bars(inputs);
  if (std::ranges::any_of(files_, [](const auto& file) { return file->description().has_contracts(); })) {
    joiner_ = std::make_unique<contract_joiner>(*last_stage_, contracts_);
    last_stage_ = joiner_.get();
  }
  const auto may_be_grouped = [](const auto& file) {
    const std::vector<record_layout>& records = file->description().layout.records;
    return !records.back().symbol.empty() || records.back().time != records.front().time;
  };
  if (!choice.legs.empty() && std::ranges::any_of(files_, may_be_grouped)) {
    sorter_ = std::make_unique<leg_sorter>(*last_stage_, symbols_, choice, days);
    last_stage_ = sorter_.get();
  }
}

file_set::~file_set() = default;

bool file_set::read(std::vector<tick>& ticks) {
  while (last_stage_->read(ticks)) {
    if (!any_in_span_) passed_over_.add(ticks);
    span_.cut(ticks);
    any_in_span_ = any_in_span_ || !ticks.empty();
    if (!ticks.empty()) return true;
  }
  return false;
}

void file_set::watch_bars(std::span<const file_input> inputs) {
  const auto holds_bars = [](const auto& file) { return file->description().bars; };
  const bool is_one = inputs.size() == 1;
  if (!journals_.empty() || !std::ranges::all_of(files_, holds_bars) ||
      (is_one && !inputs[0].options.fields.name.empty()))
    return;
  const std::string advice =
      is_one
          ? fmt::format("name the column of {} that tells them apart with --symbol (or --venue, beside the symbol), or "
                        "give --name to read them as one series",
                        inputs[0].path)
          : "if a column tells them apart, give it as --venue, and if they are in different files, give each a name "
            "or suffix under [[inputs]] in a config";
  watch_ = std::make_unique<bar_watch>(*last_stage_, symbols_.names(), contracts_, advice);
  last_stage_ = watch_.get();
}

std::vector<std::string> file_set::in_words() const {
  constexpr std::size_t most_noted = 3;
  std::vector<std::string> lines;
  for (const auto& file : files().first(std::min(most_noted, files_.size()))) {
    const file_description& read = file->description();
    std::string& line = lines.emplace_back(fmt::format("{}: {}", printable(read.path), read.columns_in_words()));
    if (!read.layout_name.empty()) line += "; layout " + printable(read.layout_name);
    if (read.layout.newest_first) line += "; newest first";
    if (read.bar_length != duration::zero())
      line += fmt::format("; each {} bar counts at its end", format_duration(read.bar_length));
    if (!read.unused.empty()) lines.push_back("  not used: " + read.unused_in_words());
  }
  if (files_.size() > most_noted) lines.push_back("and " + counted(files_.size() - most_noted, "more file"));
  return lines;
}

input_counts file_set::counts() const {
  input_counts total;
  for (const auto& file : files_) total += file->counts();
  for (const auto& journal : journals_) std::ranges::copy(journal->faults(), std::back_inserter(total.examples));
  if (watch_) std::ranges::copy(watch_->notes(), std::back_inserter(total.examples));
  total.overlapping = merge_->repeated();
  if (joiner_) total.other_contract = joiner_->skipped();
  return total;
}

std::optional<double> file_set::progress() const noexcept {
  if (!total_bytes_) return std::nullopt;
  std::uint64_t bytes = 0;
  for (const auto& file : files_) bytes += file->bytes_read();
  return static_cast<double>(bytes) / static_cast<double>(*total_bytes_);
}

}  // namespace tickfit
