#include "adapters/input/input_counts.hpp"
#include "adapters/python/bindings.hpp"
#include "adapters/python/leg_order.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/symbol_table.hpp"
#include "tickfit/density/transition.hpp"
#include "tickfit/engine/records.hpp"
#include "tickfit/engine/whole_fit.hpp"
#include "tickfit/window/windowed.hpp"

#include <list>
#include <mutex>

namespace tickfit::python {
namespace {

/// Keeps an engine's results while it runs without the GIL.
struct kept_results final : estimate_sink {
  explicit kept_results(bool curves) : with_curves(curves) {}
  void take(const solve_result& solve) override { solves.emplace_back(solve, with_curves); }
  void alerted(const alert& change) override { alerts.emplace_back(change); }

  bool with_curves;
  std::list<solve_record> solves;
  std::list<alert_record> alerts;
};

py::tuple to_tuple(const solve_record& solve, const estimate& fitted) {
  py::list flags;
  fitted.flags.for_each([&flags](flag raised) { flags.append(name(raised)); });
  py::dict parameters;
  for (std::size_t i = 0; i < fitted.parameters.size(); ++i) {
    if (const parameter& number = fitted.parameters[i])
      parameters[py::str(fitted.declared[i].name)] =
          py::make_tuple(number->value, number->se, number->low, number->high);
  }
  py::dict curves;
  for (const curve& each : fitted.curves) {
    py::dict columns;
    for (const auto& [column, values] : each.columns) columns[py::str(column)] = to_array(values);
    curves[py::str(each.name)] = columns;
  }
  const py::object last = solve.last_of_legs.empty()
                              ? py::cast(solve.last)
                              : py::cast(std::vector(solve.last_of_legs.begin(), solve.last_of_legs.end()));
  py::dict ratios;
  for (std::size_t i = 0; i < solve.hedge.legs.size(); ++i)
    ratios[py::str(solve.hedge.legs[i])] = solve.hedge.ratios[i];
  return py::make_tuple(solve.series, fitted.fit->name, solve.seq, solve.time.time_since_epoch().count(),
                        solve.as_of.time_since_epoch().count(), name(fitted.status), name(fitted.verdict), fitted.n,
                        solve.unit, flags, parameters, curves, ratios,
                        ratios.empty() ? std::nullopt : std::optional{0.0}, last,
                        solve.fitted_at(fitted).time_since_epoch().count());
}

py::list to_tuples(const std::list<solve_record>& solves) {
  py::list tuples;
  for (const solve_record& solve : solves) {
    for (const estimate& each : solve.estimates) tuples.append(to_tuple(solve, each));
  }
  return tuples;
}

py::tuple fit_array(const dense_array<double>& prices, const keywords& given) {
  if (prices.ndim() != 1 && prices.ndim() != 2)
    throw usage_error("values must have one dimension, or a column for each leg");
  const auto dimension = static_cast<std::size_t>(prices.ndim() == 1 ? 1 : prices.shape(1));
  kept_results results(true);
  tick_counts counts;
  {
    const py::gil_scoped_release released;
    const series_settings settings = resolve_series(settings_of(given, caller::fit), {.bars = true});
    if (settings.fits.size() != 1) throw usage_error("fit takes one fit at a time");
    counts = fit_whole(settings, span_of(prices), dimension, results);
  }
  return py::make_tuple(to_tuples(results.solves), to_texts(irregular_in_words({}, counts, 0)));
}

py::array_t<double> nodes_of(const axis& along, double scale) {
  std::vector<double> nodes(joint_density::nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = scale * along.value(static_cast<double>(i));
  return to_array(std::move(nodes));
}

py::tuple fit_joint(const dense_array<double>& values, double level_bandwidth, double step_bandwidth) {
  if (values.ndim() != 1) throw usage_error("values must have one dimension");
  if (!(level_bandwidth > 0 && step_bandwidth > 0)) throw usage_error("the bandwidths must be positive");
  const std::span<const double> samples = span_of(values);
  std::optional<joint_density> joint;
  double step_scale = 0;
  tick_counts counts;
  {
    const py::gil_scoped_release released;
    windowed<transition_estimator> pairs({.window = std::max(samples.size(), min_samples)},
                                         transition_options{.scaled = false});
    pairs.assign(samples);
    counts.invalid = samples.size() - pairs.ring().size();
    step_scale = pairs.estimator().table().next().scale;
    joint = pairs.estimator().joint(pairs.ring(), level_bandwidth, step_bandwidth / step_scale);
    if (!joint) throw data_error("no density: the status is " + std::string(name(pairs.solve().status)));
  }
  constexpr std::size_t nodes = joint_density::nodes;
  std::vector<double> density(nodes * nodes);
  for (std::size_t i = 0; i < density.size(); ++i) density[i] = joint->density(i / nodes, i % nodes) / step_scale;
  return py::make_tuple(nodes_of(joint->level, 1), nodes_of(joint->scaled_step, step_scale),
                        to_array(std::move(density)), to_texts(irregular_in_words({}, counts, 0)));
}

/// An engine that any thread may call. It works without the GIL.
class locked_engine {
public:
  locked_engine(const keywords& given, bool with_curves)
      : locked_engine(resolve_engine(settings_of(given, caller::engine)), with_curves) {}

  void push(const std::string& symbol, std::int64_t time, double price) {
    require_valid(symbol);
    without_gil([&] {
      legs_.note(symbol, timestamp{duration{time}});
      engine_.push({timestamp{duration{time}}, price, engine_.symbol(symbol)});
    });
  }

  void push_many(const std::vector<std::string>& names, const dense_array<std::int64_t>& places,
                 const dense_array<std::int64_t>& times, const dense_array<double>& prices) {
    if (places.size() != prices.size() || times.size() != prices.size())
      throw usage_error("symbols, times and prices must have the same length");
    std::ranges::for_each(names, require_valid);
    if (std::ranges::any_of(span_of(places),
                            [&](std::int64_t place) { return place < 0 || place >= std::ssize(names); }))
      throw data_error("a tick has no symbol");
    constexpr std::size_t most_at_once = 256;
    const std::size_t count = span_of(prices).size();
    event next{.names = std::make_shared<const std::vector<std::string>>(names)};
    std::vector<tick>& block = next.ticks;
    signal_watch signals;
    const py::gil_scoped_release released;
    locked([&] { legs_.check(names, span_of(places), span_of(times)); });
    for (std::size_t row = 0; row < count; signals.check()) {
      for (block.clear(); row < count && block.size() < most_at_once; ++row) {
        block.push_back(
            {timestamp{duration{times.data()[row]}}, prices.data()[row], static_cast<symbol_id>(places.data()[row])});
      }
      locked([&] { engine_.apply(next); });
    }
  }

  void finish() {
    without_gil([this] {
      engine_.finish();
      finished_ = true;
    });
  }

  /// The estimates and alerts since the last call.
  py::tuple take() {
    std::unique_lock lock = wait_for_lock();
    const std::list<solve_record> solves = std::exchange(results_.solves, {});
    const std::list<alert_record> kept_alerts = std::exchange(results_.alerts, {});
    lock.unlock();
    py::list alerts;
    for (const alert_record& each : kept_alerts) alerts.append(to_dict(each));
    return py::make_tuple(to_tuples(solves), alerts);
  }

  std::vector<std::string> irregular() {
    const std::unique_lock lock = wait_for_lock();
    return irregular_in_words({}, engine_.counts(), 0);
  }

private:
  locked_engine(const engine_settings& settings, bool with_curves)
      : results_(with_curves), legs_(settings.composites), engine_(settings, results_) {}

  static void require_valid(const std::string& symbol) {
    if (!valid_symbol(symbol))
      throw data_error("'" + printable(symbol) + "': a symbol must be 1 to 128 bytes of UTF-8");
  }

  template <class Work> void locked(Work work) {
    const std::scoped_lock lock(mutex_);
    if (finished_) throw usage_error("the engine has finished; make another");
    work();
  }

  template <class Work> void without_gil(Work work) {
    const py::gil_scoped_release released;
    locked(work);
  }

  /// Nobody waits for the mutex while holding the GIL, so the two cannot deadlock.
  std::unique_lock<std::mutex> wait_for_lock() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock.owns_lock()) return lock;
    const py::gil_scoped_release released;
    lock.lock();
    return lock;
  }

  std::mutex mutex_;  // guards the rest
  kept_results results_;
  leg_order legs_;
  engine engine_;
  bool finished_ = false;
};

}  // namespace

void bind_estimates(py::module_& module) {
  module.def("fit", fit_array);
  module.def("joint_density", fit_joint);
  py::class_<locked_engine>(module, "Engine")
      .def(py::init<const keywords&, bool>())
      .def("push", &locked_engine::push)
      .def("push_many", &locked_engine::push_many)
      .def("finish", &locked_engine::finish)
      .def("take", &locked_engine::take)
      .def("irregular", &locked_engine::irregular);
}

}  // namespace tickfit::python
