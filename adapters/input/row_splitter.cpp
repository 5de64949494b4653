#include "adapters/input/row_splitter.hpp"

#include "adapters/text/strings.hpp"

namespace tickfit {

std::size_t row_splitter::split(std::string_view padded_row) {
  if (separator_ == ' ') return split_with_quotes(trimmed(padded_row));
  const char* start = padded_row.begin();
  std::size_t columns = 0;
  std::uint64_t blanks = 0;
  int quotes = 0;
  for (std::size_t at = 0; at < padded_row.size(); at += record_padding) {
    if (columns + record_padding + 2 > fields_.size() && !make_room(columns)) return 0;
    const char* const place = &padded_row[at];
    const std::uint64_t inside = first_bytes(padded_row.size() - at);
    const std::uint64_t separators = byte_mask(place, separator_) & inside;
    quotes += std::popcount(byte_mask(place, '"') & inside);
    blanks |= (byte_mask(place, ' ') | byte_mask(place, '\t')) & ~separators & inside;
    std::string_view* const fields = fields_.data();
    for (std::uint64_t rest = separators; rest != 0; rest &= rest - 1) {
      const char* const end = place + std::countr_zero(rest);
      fields[++columns] = {start, end};
      start = end + 1;
    }
  }
  fields_[++columns] = {start, padded_row.end()};
  // Mostly, quotes stand only at both ends of fields that hold no separator.
  for (std::size_t column = 1; quotes > 0 && column <= columns; ++column) {
    std::string_view& field = fields_[column];
    if (field.size() < 2 || field.front() != '"' || field.back() != '"') continue;
    field = {field.begin() + 1, field.end() - 1};
    quotes -= 2;
  }
  if (quotes != 0) return split_with_quotes(padded_row);
  if (blanks != 0) {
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
