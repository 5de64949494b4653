#pragma once
#include "adapters/input/bar_watch.hpp"
#include "adapters/input/contract_joiner.hpp"
#include "adapters/input/input_reader.hpp"
#include "adapters/input/leg_sorter.hpp"
#include "adapters/text/time_span.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <memory>
#include <span>

namespace tickfit {

inline constexpr std::size_t max_files = 4096;

class journal_ticks;

/// The ticks of several files, or journals, as one stream, merged by time.
class file_set final : public tick_source {
public:
  /// Opens every file and works out how to read it. The legs in `choice` come in order of time, however
  /// a file groups them. A `pool`, which must outlive it, may parse rows before they are needed.
  file_set(std::span<const file_input> inputs, std::size_t max_symbols, const symbol_choice& choice = {},
           time_span span = {}, thread_pool* pool = nullptr);
  ~file_set() override;

  bool read(std::vector<tick>& ticks) override;

  [[nodiscard]] std::span<const std::unique_ptr<input_reader>> files() const noexcept { return files_; }
  [[nodiscard]] std::span<const std::unique_ptr<journal_ticks>> journals() const noexcept { return journals_; }
  [[nodiscard]] const std::vector<std::string>& symbols() const noexcept { return symbols_.names(); }
  /// How the first few files are read, in lines.
  [[nodiscard]] std::vector<std::string> in_words() const;
  [[nodiscard]] input_counts counts() const;
  /// Of the ticks that it read up to the first within its span.
  [[nodiscard]] time_extent passed_over() const noexcept { return passed_over_; }
  /// From 0 to 1; empty if the size of some input is unknown.
  [[nodiscard]] std::optional<double> progress() const noexcept;

private:
  void watch_bars(std::span<const file_input> inputs);

  symbol_table symbols_;
  contract_table contracts_;
  std::vector<std::unique_ptr<input_reader>> files_;
  std::vector<std::unique_ptr<journal_ticks>> journals_;
  time_span span_;
  time_extent passed_over_;
  bool any_in_span_ = false;
  std::unique_ptr<time_merge> merge_;
  std::unique_ptr<bar_watch> watch_;
  std::unique_ptr<contract_joiner> joiner_;
  std::unique_ptr<leg_sorter> sorter_;
  tick_source* last_stage_ = nullptr;  // of those four
  std::optional<std::uint64_t> total_bytes_ = 0;
};

}  // namespace tickfit
