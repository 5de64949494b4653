#include "adapters/input/arrow_abi.hpp"
#include "adapters/input/arrow_frame.hpp"
#include "adapters/input/column_names.hpp"
#include "adapters/python/bindings.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/zone.hpp"

namespace tickfit::python {
namespace {

/// A frame whose columns a Python function gives, a part at a time.
class python_frame final : public data_frame {
public:
  python_frame(std::vector<std::string> header, std::vector<std::string> second_header, std::size_t length,
               py::function fetch)
      : fetch_(std::move(fetch)), length_(length) {
    names = std::move(header);
    tickers = std::move(second_header);
    rows = std::min(length, part_rows);
    total_rows = length;
    order_headers();
  }

  frame_column column(std::size_t place, std::size_t count) override {
    const py::gil_scoped_acquire gil;
    auto [holds, array, unit, labels] =
        fetch_(place, first_, count)
            .cast<std::tuple<frame_column::kind, py::array, std::int64_t, std::vector<std::string>>>();
    if (std::cmp_not_equal(array.size(), count)) throw data_error("the frame changed while it was read");
    frame_column made{holds, {}, {}, duration{unit}, std::move(labels)};
    if (holds == frame_column::kind::numbers) {
      made.numbers = keep<double>(array);
    } else {
      made.integers = keep<std::int64_t>(array);
    }
    return made;
  }

  bool next_part() override {
    if (first_ + rows == length_) return false;
    first_ += rows;
    rows = std::min(length_ - first_, part_rows);
    const py::gil_scoped_acquire gil;
    kept_ = py::list();
    return true;
  }

private:
  /// Each column of a part costs a call, and one of numbers is not copied, so a wide frame's parts are no shorter.
  static constexpr std::size_t part_rows = std::size_t{1} << 18U;

  template <class Value> std::span<const Value> keep(const py::array& array) {
    const dense_array<Value> dense(array);
    kept_.append(dense);
    return span_of(dense);
  }

  py::function fetch_;
  std::size_t length_;
  std::size_t first_ = 0;  // of the present part
  py::list kept_;
};

std::shared_ptr<data_frame> frame_of_columns(std::vector<std::string> header, std::vector<std::string> second_header,
                                             std::size_t length, py::function fetch) {
  return std::make_shared<python_frame>(std::move(header), std::move(second_header), length, std::move(fetch));
}

std::shared_ptr<data_frame> frame_of_stream(const py::object& capsule, const std::string& path, std::size_t inputs) {
  auto* const stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (stream == nullptr) throw py::error_already_set();
  if (stream->release == nullptr) throw data_error(path + ": the stream has been read already");
  const py::gil_scoped_release released;
  return make_arrow_frame(*stream, path, inputs);
}

py::object time_type_of(const data_frame& frame) {
  if (!frame.time_type) return py::none();
  const frame_time_type& type = *frame.time_type;
  return py::make_tuple(type.place, type.local, type.unit.count(), type.zone);
}

py::array_t<std::int64_t> wall_clock(const dense_array<std::int64_t>& times, const std::string& zone_name) {
  const zone place(zone_name);
  std::vector<std::int64_t> local(span_of(times).begin(), span_of(times).end());
  for (std::int64_t& time : local) time += place.offset_at(timestamp{duration{time}}).count();
  return to_array(std::move(local));
}

}  // namespace

void bind_frames(py::module_& module) {
  using enum frame_column::kind;
  py::enum_<frame_column::kind>(module, "Kind")
      .value("numbers", numbers)
      .value("integers", integers)
      .value("local_times", local_times)
      .value("utc_times", utc_times)
      .value("clocks", clocks)
      .value("labels", labels);
  py::class_<data_frame, std::shared_ptr<data_frame>>(module, "Frame").def("time_type", time_type_of);
  module.def("frame_of_columns", frame_of_columns);
  module.def("frame_of_stream", frame_of_stream);
  module.def("is_field_name", [](std::string_view name) { return meaning_of(name).role != column_role::unknown; });
  module.def("rows_per_part", rows_per_part);
  module.def("wall_clock", wall_clock);
}

}  // namespace tickfit::python
