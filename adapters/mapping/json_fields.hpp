#pragma once
#include <memory>
#include <string_view>

namespace tickfit {

inline constexpr std::size_t max_json_depth = 32;

/// Picks the text of chosen values out of a JSON record, in one pass that checks all of it. Numbers
/// keep their digits as written.
class json_fields {
public:
  json_fields();
  ~json_fields();

  /// Asks for the value at a JSON pointer such as "/data/0"; a bare name is a key at the top.
  /// Returns its place in `fields()`, from 1.
  std::size_t want(std::string_view pointer);

  /// The record must have `record_padding` readable bytes after it. False if it is not one JSON
  /// object or array, or nests deeper than `max_json_depth`.
  [[nodiscard]] bool read(std::string_view padded_record);

  /// Empty where a value is null, and with no data either where it is absent. Entry 0 is free for the caller.
  [[nodiscard]] std::string_view* fields() noexcept;

private:
  class walker;
  std::unique_ptr<walker> walker_;
};

}  // namespace tickfit
