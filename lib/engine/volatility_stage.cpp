#include "engine/volatility_stage.hpp"

#include "tickfit/core/state_archive.hpp"

namespace tickfit {
namespace {

/// A velocity's steps have nothing to do with the size of the position's.
bool needs_scales(const series_info& series) noexcept {
  return best_for(role::forecast, series.fits) && series.settings->transform != transform::velocity;
}

bool needs_forecasts(const series_info& series) noexcept {
  return needs_scales(series) || best_for(role::risk, series.fits);
}

volatility_options options_for(const series_info& series) {
  volatility_options options = volatility_stage::options_of(*series.settings, series.composite != nullptr);
  options.forecasts = needs_forecasts(series);
  return options;
}

}  // namespace

std::unique_ptr<volatility_stage> volatility_stage::for_series(const series_info& series) {
  const bool is_read = series.settings->volatility_alert || needs_forecasts(series);
  return series.dimension() == 1 && is_read ? std::make_unique<volatility_stage>(series) : nullptr;
}

volatility_options volatility_stage::options_of(const series_settings& settings, bool is_spread) {
  constexpr double trading_days = 252;
  volatility_options options{settings.step, !is_spread, !settings.bars && !settings.by_session()};
  options.horizon = forecast_horizon::of(settings.context(min_samples, 1).option("volatility.horizon"), settings.step);
  if (settings.unit == "year") options.steps_per_year = 1 / settings.dt;
  if (settings.unit == "day" && !settings.step) options.steps_per_year = trading_days / settings.dt;
  return options;
}

volatility_stage::volatility_stage(const series_info& series)
    : step_scales(needs_scales(series) ? series.settings->window : std::size_t{0}), settings_(series.settings.get()),
      keeps_scales_(needs_scales(series)), forecaster_(options_for(series)),
      link_(settings_->benchmark().empty() ? nullptr : std::make_unique<benchmark_link>(*settings_)) {}

[[gnu::always_inline]] inline market_sample volatility_stage::in_calendar(timestamp time, double price) {
  market_sample sample{.time = time, .price = price, .midnight = time};
  if (settings_->by_session()) return sample;
  // A sample ends its step, so one at midnight belongs to the day before. One at the open of known hours does not.
  const timestamp within = settings_->hours ? time : time - duration{1};
  if (within < asked_ || within > day_.close) {
    day_ = settings_->calendar().day_at_or_after(within);
    asked_ = within;
  }
  sample.midnight = day_.midnight;
  if (settings_->hours) {
    sample.close = day_.close;
    sample.day_length = day_.close - day_.open;
  }
  return sample;
}

[[gnu::always_inline]] inline volatility_forecaster::last_move
volatility_stage::push_into(volatility_forecaster& target, const market_sample& sample, double& scale) const noexcept {
  const variance_mix& before = mix_of_samples(target);
  const double forecast = keeps_scales_ && before.is_ready() ? before.next() : 0;
  const volatility_forecaster::last_move made = target.push(sample);
  if (keeps_scales_) scale = made.factor * std::sqrt(forecast > 0 ? forecast : mix_of_samples(target).next());
  return made;
}

void volatility_stage::push(timestamp time, double price, sequel after) {
  ++steps_;
  market_sample sample = in_calendar(time, price);
  sample.after_break = after.after_break;
  sample.is_unrelated = after.is_unrelated;
  if (after.may_be_split) suppose_split(price);
  const volatility_forecaster::last_move made = push_into(forecaster_, sample, last_scale_);
  sample.is_unrelated = after.is_unrelated || after.may_be_split;
  if (if_split_) push_into(if_split_->forecaster, sample, if_split_->last_scale);
  if (settings_->volatility_alert) alarm_.push(forecaster_, made);
  // A split that was not announced would count in beta for years.
  if (link_)
    link_->see_move(after.may_be_split ? volatility_forecaster::last_move{} : made, forecaster_.rhythm().step_length());
}

void volatility_stage::count_sample() {
  if (!keeps_scales_) return;
  keep(samples_, last_scale_);
  ++samples_;
  if (if_split_) if_split_->scales.push_back(if_split_->last_scale);
}

void volatility_stage::suppose_split(double price) {
  if_split_ = std::make_unique<split_case>(split_case{forecaster_});
  if (forecaster_.is_relative() && forecaster_.last_price() > 0)
    if_split_->forecaster.adjust({price / forecaster_.last_price(), 0});
}

void volatility_stage::adjust(const linear_map& of_level) noexcept {
  forecaster_.adjust(of_level);
  if (if_split_) {
    if_split_->forecaster.adjust(of_level);
    for (double& scale : if_split_->scales)
      scale *= settings_->transform == transform::level ? std::abs(of_level.scale) : 1;
  }
  if (!forecaster_.is_relative() && of_level.scale != 1) alarm_ = {};
}

void volatility_stage::settle_split(bool is_split) {
  if (is_split && if_split_) {
    forecaster_ = if_split_->forecaster;
    const auto scales = std::span{if_split_->scales}.last(std::min<std::size_t>(if_split_->scales.size(), samples_));
    std::uint64_t index = samples_ - scales.size();
    for (const double scale : scales) keep(index++, scale);
  }
  if_split_.reset();
}

step_scales::outlook volatility_stage::next() const noexcept {
  const bool spans_nights = settings_->transform == transform::level || settings_->transform == transform::log;
  const scaled_law* const of_night = forecaster_.law_of_coming_night();
  if (of_night == nullptr || !spans_nights || !forecaster_.mix().is_ready())
    return {forecaster_.next_factor() * std::sqrt(mix_of_samples(forecaster_).next())};
  const bool is_in_prices = forecaster_.is_relative() && settings_->transform == transform::level;
  return {std::sqrt(forecaster_.next_variance()) * (is_in_prices ? forecaster_.last_price() : 1), of_night};
}

void volatility_stage::exchange_state(state_archive& archive) {
  bool supposes_split = if_split_ != nullptr;
  archive(forecaster_, alarm_, link_, last_scale_, steps_, supposes_split);
  if (!supposes_split) {
    if_split_.reset();
    return;
  }
  if (!if_split_) if_split_ = std::make_unique<split_case>(split_case{forecaster_});
  archive(if_split_->forecaster, if_split_->last_scale, if_split_->scales);
}

void volatility_stage::exchange_scales(state_archive& archive) {
  step_scales::exchange_state(archive);
  archive(samples_);
}

series_forecasts volatility_stage::for_fits() const noexcept {
  return {&forecaster_, keeps_scales_ ? this : nullptr, link_ ? &link_->moves() : nullptr};
}

}  // namespace tickfit
