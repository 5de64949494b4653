#pragma once
#include "adapters/python/keywords.hpp"
#include "tickfit/engine/alert.hpp"

#include <chrono>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

// tickfit/_core.pyi declares what these add to the module.
namespace tickfit::python {

namespace py = pybind11;

void bind_backtest(py::module_& module);
void bind_estimates(py::module_& module);
void bind_frames(py::module_& module);
void bind_pairs(py::module_& module);

template <class Value> using dense_array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value> [[nodiscard]] std::span<const Value> span_of(const dense_array<Value>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// The array takes the values over, without a copy.
template <class Value> [[nodiscard]] py::array_t<Value> to_array(std::vector<Value> values) {
  auto owned = std::make_unique<std::vector<Value>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<std::vector<Value>*>(held); });
  const std::vector<Value>* const held = owned.release();
  return py::array_t<Value>(std::ssize(*held), held->data(), owner);
}

/// Bytes that are not UTF-8, as a path may hold, become escapes.
[[nodiscard]] py::str to_text(std::string_view bytes);
[[nodiscard]] py::list to_texts(std::span<const std::string> lines);

/// The members of the bus's payload.
[[nodiscard]] py::dict to_dict(const alert& change);

/// Lets Ctrl-C through to a thread that has released the GIL.
class signal_watch {
public:
  /// Throws what a signal's handler raises. It is cheap enough to call for each solve.
  void check();

private:
  /// By a clock that ticks every few milliseconds, and is several times quicker to read than the exact one.
  [[nodiscard]] static duration rough_time() noexcept;

  duration last_ = rough_time();
};

}  // namespace tickfit::python
