#include "adapters/output/messages.hpp"
#include "adapters/python/bindings.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/time_reader.hpp"
#include "adapters/text/time_text.hpp"

namespace tickfit::python {
namespace {

void raise_as(const char* class_name, const std::exception& error) {
  PyErr_SetObject(py::module_::import("tickfit._errors").attr(class_name).ptr(), to_text(error.what()).ptr());
}

/// Sorts failures as the command's exit codes do.
void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const usage_error& error) {
    raise_as("UsageError", error);
  } catch (const std::invalid_argument& error) {
    raise_as("UsageError", error);
  } catch (const std::length_error& error) {
    raise_as("DataError", error);
  } catch (const std::runtime_error& error) {
    raise_as("DataError", error);
  }
}

}  // namespace

py::str to_text(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

py::list to_texts(std::span<const std::string> lines) {
  py::list texts;
  for (const std::string& line : lines) texts.append(to_text(line));
  return texts;
}

py::dict to_dict(const alert& change) {
  py::dict members;
  members["v"] = 1;
  members["series"] = change.series;
  members["kind"] = change.name();
  members["state"] = change.on ? "on" : "off";
  if (const auto direction = direction_of(change)) members["direction"] = *direction;
  members["time"] = format_time(change.time);
  if (change.value) members["value"] = *change.value;
  if (!change.on) members["reason"] = name(change.reason);
  if (change.kind == alert_kind::possible_split && change.on) {
    members["symbol"] = change.symbol;
    members["date"] = format_date(change.date);
  }
  if (change.restored) members["restored"] = true;
  members["text"] = alert_text(change);
  return members;
}

duration signal_watch::rough_time() noexcept {
  timespec now{};
  static_cast<void>(clock_gettime(CLOCK_MONOTONIC_COARSE, &now));  // Every Linux has that clock.
  return std::chrono::seconds{now.tv_sec} + duration{now.tv_nsec};
}

void signal_watch::check() {
  constexpr std::chrono::milliseconds interval{100};
  if (rough_time() - last_ < interval) return;
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  last_ = rough_time();
}

}  // namespace tickfit::python

PYBIND11_MODULE(_core, module) {  // NOLINT: the macro's own code
  using namespace tickfit::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = TICKFIT_VERSION;
  py::class_<keywords>(module, "Keywords")
      .def(py::init<std::vector<keywords::entry>, std::string, std::optional<std::string>>());
  module.def("epoch_unit", [](double size) { return tickfit::epoch_unit_of(tickfit::epoch_format_for(size)).count(); });
  bind_frames(module);
  bind_backtest(module);
  bind_estimates(module);
  bind_pairs(module);
}
