// This is compiled alone, so that the linker can leave it out of a build with Apache Arrow.
#include "adapters/output/columnar_output.hpp"
#include "adapters/text/errors.hpp"

namespace tickfit {

std::unique_ptr<columnar_output> open_columnar_output(const std::string& path, columnar_format format,
                                                      const estimate_columns& /*columns*/, const sweep_tags& /*tags*/) {
  throw usage_error(path + ": this build cannot write " + (format == columnar_format::parquet ? "Parquet" : "Feather") +
                    "; build one that can with scripts/build-arrow, use tickfit.replay in Python, or write a .csv");
}

}  // namespace tickfit
