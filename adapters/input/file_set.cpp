#include "adapters/input/file_set.hpp"

#include "adapters/input/file_reader.hpp"
#include "adapters/input/frame_reader.hpp"
#include "adapters/input/journal_ticks.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <filesystem>
#include <fmt/core.h>
#include <map>

namespace tickfit {

file_set::file_set(std::span<const file_input> inputs, std::size_t max_symbols, const symbol_choice& choice,
                   time_span span, thread_pool* /*pool*/)
    : symbols_(max_symbols, choice), span_(span) {
  if (inputs.empty()) throw usage_error("name a file to read, or - for standard input");
  if (inputs.size() > max_files)
    throw usage_error(fmt::format("at most {} files can be read at once, not {}", max_files, inputs.size()));
  std::vector<tick_source*> sources;
  for (const auto& [path, options, frame] : inputs) {
    if (frame != nullptr) {
      sources.push_back(files_.emplace_back(std::make_unique<frame_reader>(path, *frame, options, symbols_)).get());
    } else if (is_journal(path)) {
      sources.push_back(journals_.emplace_back(std::make_unique<journal_ticks>(path, span, symbols_)).get());
    } else {
      sources.push_back(files_.emplace_back(std::make_unique<file_reader>(path, options, symbols_)).get());
    }
    std::error_code unsized;
    const std::uintmax_t size = std::filesystem::file_size(path, unsized);
    total_bytes_ = total_bytes_ && !unsized && frame == nullptr ? std::optional{*total_bytes_ + size} : std::nullopt;
  }
  refuse_namesakes();
  merge_ = std::make_unique<time_merge>(sources);
  const auto may_be_grouped = [](const auto& file) {
    return !file->description().layout.records.back().symbol.empty();
  };
  if (!choice.legs.empty() && std::ranges::any_of(files_, may_be_grouped))
    sorter_ = std::make_unique<leg_sorter>(*merge_, symbols_, choice.legs);
}

file_set::~file_set() = default;

bool file_set::read(std::vector<tick>& ticks) {
  while (sorter_ ? sorter_->read(ticks) : merge_->read(ticks)) {
    span_.cut(ticks);
    if (!ticks.empty()) return true;
  }
  return false;
}

void file_set::keep_written_times() noexcept {
  for (const auto& file : files_) file->keep_written_times();
}

/// Files of one name in two folders may be two days of one symbol, or one day of two.
void file_set::refuse_namesakes() const {
  std::map<std::filesystem::path, std::filesystem::path> folders;
  for (const auto& file : files_) {
    if (!file->description().named_by_file) continue;
    const auto path = std::filesystem::absolute(file->description().path).lexically_normal();
    const auto& folder = folders.try_emplace(path.filename(), path.parent_path()).first->second;
    if (folder != path.parent_path()) {
      throw data_error(fmt::format("{}: has the name of {}, and neither names its symbol; if they hold the same one, "
                                   "give --name, and if not, a name to each under [[inputs]] in a config",
                                   file->description().path, (folder / path.filename()).string()));
    }
  }
}

std::vector<std::string> file_set::in_words() const {
  constexpr std::size_t most_noted = 3;
  std::vector<std::string> lines;
  for (const auto& file : files().first(std::min(most_noted, files_.size()))) {
    const file_description& read = file->description();
    std::string& line = lines.emplace_back(fmt::format("{}: {}", printable(read.path), read.columns_in_words()));
    if (read.layout.newest_first) line += "; newest first";
    if (read.bar_length != duration::zero())
      line += fmt::format("; each {} bar counts at its end", format_duration(read.bar_length));
  }
  if (files_.size() > most_noted) lines.push_back("and " + counted(files_.size() - most_noted, "more file"));
  return lines;
}

input_counts file_set::counts() const {
  input_counts total;
  for (const auto& file : files_) total += file->counts();
  for (const auto& journal : journals_) std::ranges::copy(journal->faults(), std::back_inserter(total.examples));
  total.overlapping = merge_->repeated();
  return total;
}

std::optional<double> file_set::progress() const noexcept {
  if (!total_bytes_) return std::nullopt;
  std::uint64_t bytes = 0;
  for (const auto& file : files_) bytes += file->bytes_read();
  return static_cast<double>(bytes) / static_cast<double>(*total_bytes_);
}

}  // namespace tickfit
