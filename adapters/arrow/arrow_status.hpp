#pragma once
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <arrow/result.h>

namespace tickfit {

/// Turns Arrow's failures into data_errors that name a file.
struct arrow_check {
  void operator()(const arrow::Status& status) const {
    if (!status.ok()) throw data_error(path + ": " + printable(status.message()));
  }

  template <class Value> Value operator()(arrow::Result<Value> result) const {
    (*this)(result.status());
    return std::move(result).ValueUnsafe();
  }

  std::string path;
};

}  // namespace tickfit
