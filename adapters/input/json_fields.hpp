#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

inline constexpr std::size_t max_json_depth = 32;

/// Parts a line into what a recorder has put before its JSON, such as a time or a topic, and the JSON.
[[nodiscard]] inline std::pair<std::string_view, std::string_view> split_before_json(std::string_view line) noexcept {
  const std::size_t start = line.starts_with('{') || line.starts_with('[') ? 0 : line.find('{');
  if (start == 0 || start == std::string_view::npos) return {{}, line};
  const std::string_view before = line.substr(0, start);
  return {before.substr(0, before.find_last_not_of(": \t") + 1), line.substr(start)};
}

/// Picks the text of chosen values out of a JSON record, in one pass that checks all of it. Numbers
/// keep their digits as written.
class json_fields {
public:
  /// A record may be wrapped in the top-level key `envelope`, which pointers then leave out.
  explicit json_fields(std::string envelope = {});
  ~json_fields();

  /// Asks for the value at a JSON pointer such as "/data/0"; a bare name is a key at the top.
  /// A * stands for every element of an array. Returns its place in `fields()`, from 1.
  std::size_t want(std::string_view pointer);

  /// The record must have `record_padding` readable bytes after it. False if it is not one JSON
  /// object or array, or nests deeper than `max_json_depth`.
  [[nodiscard]] bool read(std::string_view padded_record);

  /// Empty where a value is null or NaN, and with no data either where it is absent. Entry 0 is free for the caller.
  [[nodiscard]] std::string_view* fields() noexcept;

  /// How many elements a * has stood for in the record that was read.
  [[nodiscard]] std::size_t elements() const noexcept;
  /// Gives `fields()` the values of one of them, and of what lies around it.
  void move_to(std::size_t element) noexcept;

  /// The pointer of each plain value of a record, the shallowest first, up to a few hundred and to the 16th element
  /// of an array; none if it is not JSON.
  [[nodiscard]] std::vector<std::string> pointers_in(std::string_view record);

private:
  class walker;
  std::unique_ptr<walker> walker_;
};

}  // namespace tickfit
