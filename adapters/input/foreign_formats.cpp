#include "adapters/input/foreign_formats.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace tickfit {
namespace {

struct foreign_format {
  std::string_view magic;
  std::string_view name;
  std::string_view way_out;
};

constexpr std::string_view by_arrow =
    "pass its path to Python's tickfit.replay, or to a tickfit that scripts/build-arrow has built";
constexpr std::string_view by_spreadsheet = "save the sheet as CSV, or pass the workbook to Python's tickfit.replay";
constexpr std::string_view by_frame = "load it in Python, and pass the table to tickfit.replay or save it as CSV";
constexpr std::string_view by_databento = "export it as CSV, with `dbn FILE --csv` or DBNStore.to_csv";
constexpr std::string_view by_unpacking = "unpack it";

constexpr auto foreign_formats = std::to_array<foreign_format>({
    {"PAR1", "a Parquet file", by_arrow},
    {"ARROW1", "a Feather (Arrow) file", by_arrow},
    {"FEA1", "a Feather file", by_arrow},
    {"\xff\xff\xff\xff", "an Arrow stream", by_frame},
    {"\xd0\xcf\x11\xe0", "an Excel workbook (xls)", by_spreadsheet},
    {"DBN", "a Databento DBN file", by_databento},
    {"\x89HDF", "an HDF5 file", by_frame},
    {"\x80\x02", "a Python pickle", by_frame},
    {"\x80\x03", "a Python pickle", by_frame},
    {"\x80\x04", "a Python pickle", by_frame},
    {"\x80\x05", "a Python pickle", by_frame},
    {"SQLite format 3", "an SQLite database", "export the table as CSV, with `sqlite3 -csv -header`"},
    {"\x93NUMPY", "a NumPy array (npy)", by_frame},
    {"7z\xbc\xaf", "a 7z archive", by_unpacking},
    {"Rar!\x1a", "a rar archive", by_unpacking},
    {"\x04\x22\x4d\x18", "an lz4 file", "unpack it, or pipe `lz4 -dc` to standard input"},
});

[[noreturn]] void refuse_as(std::string_view name, std::string_view way_out, bool packed) {
  throw stream_error(fmt::format("{} {}, which cannot be read here; {}{}", packed ? "holds" : "is", name,
                                 packed && way_out == by_arrow ? "unpack it, then " : "", way_out));
}

}  // namespace

void refuse_foreign_format(byte_stream& stream, bool packed) {
  constexpr std::size_t head_bytes = 64;
  const std::string_view head = stream.peek(head_bytes).substr(0, head_bytes);
  // A table may begin with a symbol such as DBN.
  if (std::ranges::none_of(head, [](char c) { return static_cast<unsigned char>(c) < '\t'; })) return;
  for (const foreign_format& each : foreign_formats) {
    if (head.starts_with(each.magic)) refuse_as(each.name, each.way_out, packed);
  }
}

void refuse_foreign_member(std::string_view name) {
  if (name.starts_with("xl/workbook.")) refuse_as("an Excel workbook (xlsx)", by_spreadsheet, false);
  if (name == "content.xml") refuse_as("an OpenDocument workbook (ods)", by_spreadsheet, false);
}

}  // namespace tickfit
