#pragma once
#include "adapters/output/packed_row.hpp"

#include <memory>

namespace tickfit {

enum class columnar_format : std::uint8_t { parquet, feather };

/// A table of estimates on its way to a Parquet or Feather file, in bounded memory. Failures are data_errors.
class columnar_output {
public:
  virtual ~columnar_output() = default;

  virtual void add_row(packed_row row, const sweep_tags& tags) = 0;
  /// The file takes its name only now.
  virtual void commit() = 0;
};

/// `tags` gives the swept keys. A build with Apache Arrow links the definition in
/// adapters/arrow; any other throws a usage_error.
[[nodiscard]] std::unique_ptr<columnar_output> open_columnar_output(const std::string& path, columnar_format format,
                                                                    const estimate_columns& columns,
                                                                    const sweep_tags& tags);

}  // namespace tickfit
