#include "engine/fit_set.hpp"

#include "engine/shifted_forecast.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// Stands in for a fit whose window is too short for it ever to answer.
class ever_warming_fit final : public fit {
public:
  void advance(const sample_ring& /*ring*/) noexcept override {}
  void rebuild(const sample_ring& /*ring*/) noexcept override {}
  void exchange_state(state_archive& /*archive*/) override {}
  void write_curves(const sample_ring& /*ring*/, curve_sink& /*sink*/) const override {}
  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> /*parameters*/) const noexcept override {
    return ring.assess();
  }
};

}  // namespace

series_info::series_info(std::string series, std::size_t number, std::shared_ptr<const series_settings> made_with,
                         const composite_settings* legs)
    : name(std::move(series)), index(number), settings(std::move(made_with)), composite(legs) {
  for (const std::string& fit : settings->fits) {
    fits.push_back(find_fit(fit));
    parameters.push_back(fits.back()->parameters(settings->context(min_samples, dimension())));
  }
}

fit_set::fit_set(const series_info& series, std::size_t window, const series_forecasts& forecasts,
                 const spread_facts& spread)
    : series_(&series), forecasts_(forecasts), spread_(spread), ring_(window, series.dimension()),
      plain_(plain_spread::suits(series) ? std::make_unique<plain_spread>(series, window) : nullptr),
      members_(series.fits.size()), estimates_(members_.size()) {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    members_[i].parameters.resize(series.parameters[i].size());
    estimates_[i] = {{}, series.fits[i], series.parameters[i], members_[i].parameters, nullptr, &ring_};
    if (series.fits[i]->holds) holding_fits_ |= 1U << i;
    if (series.fits[i]->curves.empty()) curveless_fits_ |= 1U << i;
    if (!plain_ || series.fits[i]->has(role::forecast) || series.fits[i]->has(role::risk)) continue;
    plain_fits_ |= 1U << i;
    estimates_[i].ring = &plain_->ring();
  }
  if (series.dimension() > 1) newest_.resize(series.dimension());
  make_solvers();
}

void fit_set::make_solvers() {
  fit_context context = series_->settings->context(ring_.window(), series_->dimension());
  context.forecasts = forecasts_;
  context.tables = series_->tables;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    context.pool = reads_plain(i) ? &plain_pool_ : &pool_;
    context.spread = reads_plain(i) ? plain_->facts() : spread_;
    const bool can_answer = ring_.window() >= min_samples || series_->fits[i]->takes_few_bars;
    members_[i].solver = can_answer ? series_->fits[i]->make(context) : std::make_unique<ever_warming_fit>();
    members_[i].solver->limit_to(members_[i].read);
    if (plain_ && series_->fits[i]->has(role::forecast))
      members_[i].solver =
          std::make_unique<shifted_forecast>(std::move(members_[i].solver), series_->parameters[i], *plain_);
    estimates_[i].solver = members_[i].solver.get();
  }
}

void fit_set::limit_parameters(std::size_t place, std::uint64_t read) noexcept {
  members_[place].read = read;
  members_[place].solver->limit_to(read);
}

/// New solvers keep nothing, such as a running scale, in the old prices.
void fit_set::restate(std::size_t coordinate, const linear_map& change, std::uint64_t first, std::uint64_t end) {
  if (ring_.head() == 0) return;
  ring_.restate(coordinate, change, first, end);
  for (member& each : members_) each.solver.reset();
  pool_ = {};
  plain_pool_ = {};
  make_solvers();
  load({}, {});
}

void fit_set::advance() noexcept {
  pool_.advance(ring_);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (!reads_plain(i) && !is_idle(i)) members_[i].solver->advance(ring_);
  }
}

void fit_set::update(std::uint32_t chosen) noexcept {
  if (chosen != 0) pool_.advance(ring_);
  if (plain_ && (chosen == UINT32_MAX || (chosen & plain_fits_) != 0)) {
    plain_->lay_out();
    plain_pool_.rebuild(plain_->ring());
  }
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (((chosen >> i) & 1U) == 0) continue;
    fit& solver = *members_[i].solver;
    reads_plain(i) || is_idle(i) ? solver.rebuild(*estimates_[i].ring) : solver.advance(ring_);
  }
}

void fit_set::refresh() noexcept {
  update(UINT32_MAX);
}

void fit_set::load(std::span<const double> samples, std::span<const sample_marks> marks) noexcept {
  const std::size_t dimension = samples.size() / std::max<std::size_t>(1, marks.size());
  for (std::size_t i = 0; i < marks.size(); ++i) ring_.push(samples.subspan(i * dimension, dimension), marks[i]);
  pool_.rebuild(ring_);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (!reads_plain(i)) members_[i].solver->rebuild(ring_);
  }
}

std::size_t fit_set::load(std::span<const double> samples) noexcept {
  const std::size_t used = ring_.append(samples);
  load({}, {});
  return used;
}

solve_result fit_set::result() noexcept {
  solve_result made;
  made.series = series_->name;
  made.series_index = series_->index;
  made.unit = series_->settings->time_unit();
  made.estimates = estimates_;
  made.settings = series_->settings.get();
  made.info = series_;
  made.volatility = forecasts_.volatility;
  made.ring = made.holding = &ring_;
  made.samples = ring_.head();
  made.window = ring_.window();
  if (plain_) {
    made.ring = &plain_->ring();
    made.samples = plain_->samples();
    made.last = plain_->last();
    made.hedge = plain_->hedge();
    return made;
  }
  if (series_->dimension() > 1) made.legs = series_->composite->legs;
  if (series_->dimension() == 1 && made.samples > 0) made.last = ring_.newest();
  for (std::size_t c = 0; c < newest_.size(); ++c) newest_[c] = *ring_.values(made.samples - 1, c);
  if (made.samples > 0) made.last_of_legs = newest_;
  return made;
}

void fit_set::solve_member(std::size_t place, flag_set extra) {
  member& own = members_[place];
  estimate& result = estimates_[place];
  static_cast<outcome&>(result) = own.solver->solve(*result.ring, own.parameters);
  if (plain_) plain_->review(result, own.parameters);
  std::ranges::for_each(own.parameters, drop_non_finite);
  own.own_flags = result.flags;
  result.flags |= extra;
  result.held = false;
}

void fit_set::solve(flag_set extra, std::uint32_t chosen) {
  if (plain_) plain_->solve();
  update(chosen);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (((chosen >> i) & 1U) != 0) solve_member(i, extra);
  }
}

/// Curves are always those of the present window, so a fit that has any is brought up to date.
void fit_set::hold(flag_set extra, std::uint32_t chosen) {
  const std::uint32_t all = (1U << members_.size()) - 1;
  const std::uint32_t updated = chosen & all & ~(holding_fits_ & curveless_fits_);
  if (plain_ && (updated & plain_fits_) == 0) plain_->lay_out();
  if (updated != 0) update(updated);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (((chosen >> i) & 1U) == 0) continue;
    if (((holding_fits_ >> i) & 1U) == 0) {
      solve_member(i, extra);
      continue;
    }
    estimate& result = estimates_[i];
    members_[i].solver->refresh(*result.ring, members_[i].parameters);
    result.flags = members_[i].own_flags;
    result.flags |= extra;
    result.held = true;
  }
}

/// A fit of a hedged spread has a p-value no lower than that of the legs' test.
bool fit_set::rules_out_reversion(std::size_t place, double p_value) noexcept {
  if (plain_) {
    plain_->solve();
    return plain_->facts().hedge_test->p_value.value_or(1) >= p_value;
  }
  update(1U << place);
  return members_[place].solver->rules_out_reversion(ring_, p_value);
}

void fit_set::exchange_state(state_archive& archive) {
  if (!archive.loading() && ring_.head() > 0) update(idle_fits_);  // Whoever loads them may read them.
  archive(ring_, pool_, plain_, plain_pool_);
  archive.expect(members_.size());
  for (std::size_t i = 0; i < members_.size(); ++i) {
    archive(members_[i].solver, members_[i].own_flags, static_cast<outcome&>(estimates_[i]), estimates_[i].held);
    archive.fixed(std::span{members_[i].parameters});
  }
}

}  // namespace tickfit
