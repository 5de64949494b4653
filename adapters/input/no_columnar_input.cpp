// This is compiled alone, so that the linker can leave it out of a build with Apache Arrow.
#include "adapters/input/columnar_input.hpp"
#include "adapters/text/errors.hpp"

namespace tickfit {

bool reads_as_columnar(const std::string& /*path*/) {
  return false;
}

std::shared_ptr<data_frame> open_columnar(const std::string& path, std::size_t /*inputs*/) {
  throw data_error(path + ": this build has no Apache Arrow");
}

}  // namespace tickfit
