#include "adapters/mapping/row_splitter.hpp"

#include "adapters/text/strings.hpp"

#include <bit>
#include <cstring>

namespace tickfit {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t word_size = sizeof(std::uint64_t);
constexpr std::uint64_t every_byte = 0x0101010101010101;

/// The top bit of each byte of `word` that equals `wanted`.
std::uint64_t matches(std::uint64_t word, char wanted) noexcept {
  constexpr std::uint64_t low_bits = 0x7f * every_byte;
  const std::uint64_t difference = word ^ (static_cast<unsigned char>(wanted) * every_byte);
  return ~(((difference & low_bits) + low_bits) | difference | low_bits);
}

}  // namespace

std::size_t row_splitter::split(std::string_view padded_row) {
  const char separator = separator_;
  if (separator == ' ') return split_with_quotes(trimmed(padded_row));
  const char* start = padded_row.begin();
  std::size_t columns = 0;
  std::uint64_t unusual = 0;
  std::uint64_t spaces = 0;
  for (std::size_t at = 0; at < padded_row.size(); at += word_size) {
    if (columns + word_size + 2 > fields_.size() && !make_room(columns)) return 0;
    const char* const place = &padded_row[at];
    std::uint64_t word = 0;
    std::memcpy(&word, place, word_size);
    const std::size_t left = padded_row.size() - at;
    const std::uint64_t inside = left < word_size ? (std::uint64_t{1} << (8 * left)) - 1 : UINT64_MAX;
    unusual |= matches(word, '"') & inside;
    spaces |= (matches(word, ' ') | matches(word, '\t')) & inside;
    for (std::uint64_t found = matches(word, separator) & inside; found != 0; found &= found - 1) {
      const char* const end = place + std::countr_zero(found) / 8;
      fields_[++columns] = {start, end};
      start = end + 1;
    }
  }
  if (unusual != 0) return split_with_quotes(padded_row);
  fields_[++columns] = {start, padded_row.end()};
  if (spaces != 0) {
    for (std::size_t column = 1; column <= columns; ++column) fields_[column] = trimmed(fields_[column]);
  }
  return columns <= max_row_columns ? columns : 0;
}

std::size_t row_splitter::split_with_quotes(std::string_view row) {
  unquoted_.clear();
  unquoted_.reserve(row.size());  // so that views into it stay valid
  for (std::size_t columns = 1; columns + 1 < fields_.size() || make_room(columns); ++columns) {
    while (consume(row, " ")) {
    }
    const bool quoted = consume(row, "\"") || consume(row, "=\"");  // the second keeps text as text in a spreadsheet
    if (quoted) {
      const std::size_t start = unquoted_.size();
      for (bool open = true; open;) {
        const std::size_t quote = row.find('"');
        if (quote == std::string_view::npos) return 0;
        unquoted_ += row.substr(0, quote);
        row.remove_prefix(quote + 1);
        open = consume(row, "\"");
        if (open) unquoted_ += '"';
      }
      fields_[columns] = trimmed(std::string_view{unquoted_}.substr(start));
    }
    const std::size_t end = row.find(separator_);
    const std::string_view plain = trimmed(row.substr(0, end));
    if (quoted && !plain.empty()) return 0;
    if (!quoted) fields_[columns] = plain;
    if (end == std::string_view::npos) return columns <= max_row_columns ? columns : 0;
    row.remove_prefix(end + 1);
  }
  return 0;
}

bool row_splitter::make_room(std::size_t columns) {
  if (columns > max_row_columns) return false;
  fields_.resize(2 * fields_.size());
  return true;
}

std::vector<std::string> row_splitter::split_copy(std::string_view row, char separator) {
  const std::string padded = std::string(row) + std::string(record_padding, '\0');
  row_splitter splitter(separator);
  const std::size_t columns = splitter.split({padded.data(), row.size()});
  return {splitter.fields() + 1, splitter.fields() + 1 + columns};
}

}  // namespace tickfit
