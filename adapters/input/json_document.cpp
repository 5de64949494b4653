#include "adapters/input/json_document.hpp"

#include "adapters/text/errors.hpp"

#include <fmt/core.h>
#include <utility>

namespace tickfit {

std::optional<bool> is_json_document(std::string_view text, bool whole) noexcept {
  constexpr std::string_view blanks = " \t\r\n";
  constexpr std::size_t none = std::string_view::npos;
  const auto undecided = [whole](bool at_end) { return whole ? std::optional{at_end} : std::nullopt; };
  const std::size_t start = text.find_first_not_of(blanks);
  if (start == none || (text[start] != '[' && text[start] != '{')) return false;
  text.remove_prefix(start);
  const bool array = text.front() == '[';
  const std::size_t inner = text.find_first_not_of(blanks, 1);
  if (inner == none) return undecided(true);
  const std::size_t line_end = text.find_first_of("\r\n");
  if (line_end < inner) return true;
  if (array ? text[inner] != '[' && text[inner] != '{' : text[inner] != '"') return false;
  const std::size_t next_line = text.find_first_not_of(blanks, line_end);
  if (next_line == none) return undecided(array);
  // The first of JSON lines may have been cut anywhere, so an object must show that it goes on.
  const char last = text[text.find_last_not_of(blanks, line_end)];
  const char next = text[next_line];
  if (next == ',' || next == ']' || next == '}') return true;
  if (last == '[' || last == '{') return true;
  return last == ',' && (array || next == '"');
}

std::string_view json_unfolder::unfold(std::string_view text) {
  lines_.resize(2 * text.size());
  std::size_t size = 0;
  for (const char c : text) {
    if (in_string_) {
      if (c == '\n') refuse("a JSON string is not closed");
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
      lines_[size++] = c;
    } else if (const std::optional<char> kept = rewrite(c)) {
      lines_[size++] = *kept;
      if (depth_ == 0 && !in_array_) lines_[size++] = '\n';
    }
  }
  return {lines_.data(), size};
}

std::optional<char> json_unfolder::rewrite(char c) {
  const bool after_word = std::exchange(after_word_, false);
  if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
    line_ += std::uint64_t{c == '\n'};
    return after_word ? std::optional{' '} : std::nullopt;
  }
  if (depth_ == 0) {
    if (c != '[' && c != '{') refuse("other text follows the JSON");
    depth_ = 1;
    in_array_ = c == '[';
    return in_array_ ? std::nullopt : std::optional{c};
  }
  switch (c) {
  case '[':
  case '{': ++depth_; return c;
  case ']':
  case '}':
    --depth_;
    if (depth_ == 0 && in_array_ != (c == ']')) refuse("the JSON's brackets do not match");
    return depth_ == 0 && in_array_ ? '\n' : c;
  case ',': return depth_ == 1 && in_array_ ? '\n' : c;
  case '"': in_string_ = true; return c;
  default: after_word_ = c != ':'; return c;
  }
}

void json_unfolder::finish() const {
  if (depth_ > 0) refuse("the JSON is not closed, so the file is damaged or cut short");
}

void json_unfolder::refuse(std::string_view why) const {
  throw data_error(fmt::format("{}:{}: {}", path_, line_, why));
}

}  // namespace tickfit
