#pragma once
#include <stdexcept>

namespace tickfit {

/// Bad flags or config: exit code 2.
class usage_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Input that cannot be read, or another failure: exit code 1.
class data_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

}  // namespace tickfit
