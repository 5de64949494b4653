#pragma once
#include <cstdint>
#include <optional>
#include <string>

namespace tickfit {

/// Whether text begins as a JSON array of records or as pretty-printed JSON, and not as JSON lines or a table.
/// Empty if more of it is needed to tell; `whole` says that there is no more.
[[nodiscard]] std::optional<bool> is_json_document(std::string_view text, bool whole) noexcept;

/// Puts each element of a top-level array, and each top-level object, on one line. It follows only brackets and
/// strings: the lines are parsed later. Failures are data_errors with the path and line.
class json_unfolder {
public:
  explicit json_unfolder(std::string path) : path_(std::move(path)) {}

  /// Rewrites the next piece of the text, which grows by at most half and one byte. Valid until the next call.
  [[nodiscard]] std::string_view unfold(std::string_view text);
  /// Throws unless all has been closed.
  void finish() const;

private:
  /// What a character outside strings becomes, if anything.
  [[nodiscard]] std::optional<char> rewrite(char c);
  [[noreturn]] void refuse(std::string_view why) const;

  std::string path_;
  std::string lines_;
  std::uint64_t line_ = 1;
  std::uint64_t depth_ = 0;
  bool in_array_ = false;  // at the top level
  bool in_string_ = false;
  bool escaped_ = false;
  bool after_word_ = false;  // a number or the like, which a blank must keep apart from the next
};

}  // namespace tickfit
