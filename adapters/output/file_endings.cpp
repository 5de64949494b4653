#include "adapters/output/file_endings.hpp"

#include "adapters/text/strings.hpp"

#include <filesystem>
#include <fmt/format.h>

namespace tickfit {

std::string ending_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

text_format text_format_of(const std::string& path) {
  const std::string ending = ending_of(path);
  if (ending == ".jsonl" || ending == ".ndjson" || ending == ".json") return text_format::jsonl;
  return ending == ".csv" ? text_format::csv : text_format::table;
}

std::optional<columnar_format> columnar_format_of(const std::string& path) {
  const std::string ending = ending_of(path);
  if (ending == ".parquet" || ending == ".pq") return columnar_format::parquet;
  if (ending == ".feather" || ending == ".arrow" || ending == ".ipc") return columnar_format::feather;
  return std::nullopt;
}

void require_text_ending(const setting& output) {
  constexpr std::string_view compressed = " .gz .zst .xz .bz2 .zip .lz4 .7z .tar .tgz ";
  constexpr std::string_view binary =
      " .xlsx .xls .ods .h5 .hdf5 .pkl .pickle .npy .npz .orc .avro .arrows .db .sqlite .duckdb .dbn .pdf .png ";
  const std::string word = ' ' + ending_of(output.value) + ' ';
  if (compressed.find(word) != std::string_view::npos)
    output.refuse("would not be compressed; write a plain file, and compress that");
  if (binary.find(word) != std::string_view::npos || columnar_format_of(output.value))
    output.refuse(fmt::format("would hold text, not {}; give it a text file's name, and convert that", trimmed(word)));
}

}  // namespace tickfit
