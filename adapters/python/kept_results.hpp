#pragma once
#include "tickfit/engine/estimate.hpp"

#include <string>
#include <utility>
#include <vector>

namespace tickfit::python {

template <class Value> using by_name = std::vector<std::pair<std::string, Value>>;

/// An estimate that outlives the call that gave it.
struct kept_estimate : outcome {
  std::string series;
  std::string_view fit;
  std::uint64_t seq = 0;
  timestamp time;
  timestamp as_of;
  std::string unit;
  by_name<quantity> parameters;
  by_name<double> hedge_ratios;
  std::optional<double> hedge_offset;
  by_name<by_name<std::vector<double>>> curves;
};

/// Keeps an engine's results while it runs without the GIL.
class kept_results final : public estimate_sink, private curve_sink {
public:
  explicit kept_results(bool with_curves) : with_curves_(with_curves) {}

  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;

  std::vector<kept_estimate> estimates;
  std::vector<std::string> alerts;  ///< as the bus's payloads

private:
  void begin_curve(std::string_view name) override;
  void column(std::string_view name, std::span<const double> values) override;

  bool with_curves_;
};

}  // namespace tickfit::python
