#pragma once

#include "tickfit/runner/result.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// Results in the order of their making, with their texts. Most are solves that have only a text, and those of one
/// series share a `result`.
class result_batch {
public:
  [[nodiscard]] static bool has_only_text(const result& made) noexcept {
    return made.what == result::kind::solve && !made.solve && !made.view && !made.due_forecasts;
  }

  /// Where the text of the next result is to be appended.
  [[nodiscard]] std::string& text() noexcept { return text_; }
  void add(result made) {
    results_.push_back(std::move(made));
    add_entry(results_.back(), results_.size() - 1);
  }
  /// For a result that `has_only_text`. `hint` is its series' own, and may start as anything.
  void add_shared(const result& made, std::size_t& hint) {
    if (hint >= results_.size() || results_[hint].series != made.series || !has_only_text(results_[hint])) {
      hint = results_.size();
      results_.push_back(made);
    }
    add_entry(made, hint);
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] std::uint64_t position_of(std::size_t place) const noexcept { return entries_[place].position; }
  /// It stands until the next call.
  [[nodiscard]] const result& result_at(std::size_t place) noexcept {
    const entry& own = entries_[place];
    result& made = results_[own.result];
    made.position = own.position;
    made.time = own.time;
    return made;
  }
  [[nodiscard]] std::string_view text_at(std::size_t place) const noexcept {
    return {text_.data() + (place > 0 ? entries_[place - 1].text_end : 0), text_.data() + entries_[place].text_end};
  }
  void prefetch(std::size_t place) const noexcept {
    const std::string_view text = text_at(place);
    __builtin_prefetch(text.data());
    __builtin_prefetch(text.data() + text.size());
  }

  /// Roughly, with the records that the results keep.
  [[nodiscard]] std::size_t bytes() const noexcept { return text_.size() + other_bytes_; }
  void clear() noexcept {
    entries_.clear();
    results_.clear();
    text_.clear();
    other_bytes_ = 0;
    delivered = 0;
  }

  std::size_t delivered = 0;  ///< how many of them

private:
  struct entry {
    std::uint64_t position;
    timestamp time;
    std::uint32_t text_end;  // A job ends long before its text could pass 32 bits.
    std::uint32_t result;
  };

  void add_entry(const result& made, std::size_t place) {
    constexpr std::size_t bytes_of_a_record = 512;
    entry& added = entries_.emplace_back();
    added.position = made.position;
    added.time = made.time;
    added.text_end = static_cast<std::uint32_t>(text_.size());
    added.result = static_cast<std::uint32_t>(place);
    other_bytes_ = sizeof(entry) * entries_.size() + bytes_of_a_record * results_.size();
  }

  std::vector<entry> entries_;
  std::vector<result> results_;
  std::string text_;
  std::size_t other_bytes_ = 0;
};

}  // namespace tickfit
