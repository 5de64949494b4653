#include "engine/fit_set.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// The last guard of the promise that no output is NaN or infinite.
void drop_non_finite(parameter& value) noexcept {
  if (!value) return;
  for (std::optional<double>* part : {&value->se, &value->low, &value->high}) {
    if (!std::isfinite(part->value_or(0))) part->reset();
  }
  if (!std::isfinite(value->value)) value.reset();
}

}  // namespace

fit_set::fit_set(const series_settings& settings, std::size_t window, std::size_t dimension)
    : ring_(window, dimension), members_(settings.fits.size()), estimates_(settings.fits.size()) {
  fit_context context = settings.context(window, dimension);
  context.pool = &pool_;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const fit_declaration* const declaration = find_fit(settings.fits[i]);
    member& made = members_[i];
    made.solver = declaration->make(context);
    made.declared = declaration->parameters(context);
    made.parameters.resize(made.declared.size());
    estimates_[i] = {{}, declaration, made.declared, made.parameters, made.solver.get()};
  }
}

void fit_set::advance() noexcept {
  pool_.advance(ring_);
  for (const member& each : members_) each.solver->advance(ring_);
}

void fit_set::load(std::span<const double> samples, std::span<const sample_marks> marks) noexcept {
  const std::size_t dimension = samples.size() / std::max<std::size_t>(1, marks.size());
  for (std::size_t i = 0; i < marks.size(); ++i) ring_.push(samples.subspan(i * dimension, dimension), marks[i]);
  pool_.rebuild(ring_);
  for (const member& each : members_) each.solver->rebuild(ring_);
}

std::size_t fit_set::load(std::span<const double> samples) noexcept {
  const std::size_t used = ring_.append(samples);
  load({}, {});
  return used;
}

std::span<const estimate> fit_set::unsolved() noexcept {
  advance();
  for (estimate& each : estimates_) each.ring = &ring_;
  return estimates_;
}

std::span<const estimate> fit_set::solve(flag_set extra, std::uint32_t chosen) noexcept {
  if (chosen != 0) pool_.advance(ring_);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (((chosen >> i) & 1U) == 0) continue;
    members_[i].solver->advance(ring_);
    estimate& result = estimates_[i];
    static_cast<outcome&>(result) = members_[i].solver->solve(ring_, members_[i].parameters);
    std::ranges::for_each(members_[i].parameters, drop_non_finite);
    result.flags |= extra;
    result.ring = &ring_;
  }
  return estimates_;
}

}  // namespace tickfit
