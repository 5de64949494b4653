#include "adapters/input/data_frame.hpp"
#include "adapters/pages/pair_report.hpp"
#include "adapters/pairs/desk_config.hpp"
#include "adapters/pairs/pair_text.hpp"
#include "adapters/python/bindings.hpp"

namespace tickfit::python {
namespace {

struct cell_to_python {
  py::object operator()(timestamp time) const { return py::int_(time.time_since_epoch().count()); }
  py::object operator()(const auto& value) const { return py::cast(value); }
};

py::list to_columns(const pair_rows& rows) {
  static constexpr auto kinds = std::to_array<std::string_view>({"number", "count", "text", "time"});
  const std::vector<pair_rows::named_cell> heading = rows.heading();
  std::vector<py::list> values(heading.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<pair_rows::named_cell> cells = rows.row(row);
    for (std::size_t i = 0; i < cells.size(); ++i) values[i].append(std::visit(cell_to_python{}, cells[i].value));
  }
  py::list columns;
  for (std::size_t i = 0; i < heading.size(); ++i)
    columns.append(py::make_tuple(heading[i].name, kinds[heading[i].value.index()], values[i]));
  return columns;
}

py::dict search_pairs(const std::vector<std::string>& paths, const std::vector<data_frame*>& frames,
                      const keywords& given) {
  std::optional<pair_search> found;
  {
    const py::gil_scoped_release released;
    signal_watch signals;
    pair_search& search =
        found.emplace(settings_of(given, caller::pairs), paths, frames, [&signals] { signals.check(); });
    write_pair_report(search);
    emit_desk_config(search);
  }
  py::dict result;
  result["columns"] = to_columns(pair_rows(*found));
  result["by_session"] = found->sampling.by_session();
  result["tested"] = found->tested;
  result["passed"] = found->passed;
  result["table"] = to_text(found->walk ? as_table(*found) : "");
  result["conclusions"] = to_texts(conclusions(*found));
  result["description"] = to_texts(found->description);
  result["notes"] = to_texts(found->sampled.notes);
  return result;
}

}  // namespace

void bind_pairs(py::module_& module) {
  module.def("search_pairs", search_pairs);
}

}  // namespace tickfit::python
