#pragma once
#include "adapters/output/columnar_output.hpp"
#include "adapters/settings/descriptor.hpp"

namespace tickfit {

/// Such as ".csv", in lower case.
[[nodiscard]] std::string ending_of(const std::string& path);

enum class text_format : std::uint8_t { table, csv, jsonl };

[[nodiscard]] text_format text_format_of(const std::string& path);
[[nodiscard]] std::optional<columnar_format> columnar_format_of(const std::string& path);

/// For an output of plain text: throws a usage_error, with the way out, if its name promises another format.
void require_text_ending(const setting& output);

}  // namespace tickfit
