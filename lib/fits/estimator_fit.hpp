#pragma once
#include "fits/fit_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tickfit {

/// Ties a declared parameter to the member of an estimator's result that holds it.
template <class Estimate> struct parameter_binding {
  std::string_view name;
  parameter Estimate::* member;
  std::string_view unit;
  std::string_view meaning;
  bool has_interval = true;
};

template <const auto& Bindings> std::vector<parameter_declaration> declare_parameters(const fit_context& /*context*/) {
  std::vector<parameter_declaration> declared;
  declared.reserve(Bindings.size());
  for (const auto& each : Bindings)
    declared.push_back({std::string(each.name), each.unit, each.meaning, each.has_interval});
  return declared;
}

/// Passes the window's upkeep on to a plain estimator, and has no curves.
template <class Estimator> class forwarding_fit : public fit {
public:
  template <class... Options> explicit forwarding_fit(const Options&... options) : estimator_(options...) {}

  void advance(const sample_ring& ring) noexcept final { estimator_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept final { estimator_.rebuild(ring); }
  void write_curves(const sample_ring& /*ring*/, curve_sink& /*sink*/) const override {}
  void exchange_state(state_archive& archive) final { estimator_.exchange_state(archive); }

protected:
  [[nodiscard]] const Estimator& estimator() const noexcept { return estimator_; }

private:
  Estimator estimator_;
};

/// A fit whose parameters are members of its estimator's result.
template <class Estimator, const auto& Bindings> class estimator_fit : public forwarding_fit<Estimator> {
public:
  using forwarding_fit<Estimator>::forwarding_fit;

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept final {
    const auto result = this->estimator().solve(ring);
    for (std::size_t i = 0; i < Bindings.size(); ++i) parameters[i] = result.*Bindings[i].member;
    return static_cast<const outcome&>(result);
  }
};

/// Writes the column value(0), ..., value(size - 1).
template <std::size_t MaxSize, class Value>
void write_column(curve_sink& sink, std::string_view name, std::size_t size, Value value) {
  std::array<double, MaxSize> column;
  for (std::size_t i = 0; i < size; ++i) column[i] = value(i);
  sink.column(name, {column.data(), size});
}

/// The place of an option's text among `words`; 0, the default, if none was given.
/// Throws std::invalid_argument on any other text.
[[nodiscard]] std::size_t chosen_word(const fit_context& context, std::string_view key,
                                      std::span<const std::string_view> words);

/// The word of an option whose number may be left to the fit.
inline constexpr auto unknown_word = std::to_array<std::string_view>({"unknown"});

/// An option's number; empty if it is one of `words`, or was not given. Throws as `chosen_word` does.
[[nodiscard]] std::optional<double> number_or_word(const fit_context& context, std::string_view key,
                                                   std::span<const std::string_view> words);

}  // namespace tickfit
