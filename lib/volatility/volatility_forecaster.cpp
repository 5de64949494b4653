#include "tickfit/volatility/volatility_forecaster.hpp"

#include "numeric/log_ratio.hpp"
#include "numeric/prefetch.hpp"
#include "tickfit/core/state_archive.hpp"

#include <charconv>
#include <stdexcept>
#include <string>
#include <utility>

namespace tickfit {
namespace {

constexpr duration day_length = std::chrono::days{1};
constexpr duration shortest_slot = day_length / day_profile::most_slots;

double ratio_of(duration length, duration unit) noexcept {
  return static_cast<double>(length.count()) / static_cast<double>(unit.count());
}

std::size_t slots_for(std::optional<duration> step) noexcept {
  return step ? static_cast<std::size_t>(std::max<duration::rep>(1, day_length / std::max(*step, shortest_slot))) : 1;
}

/// Realised volatility falls within this range of the forecast about 19 times in 20.
quantity with_realised_range(double volatility) noexcept {
  constexpr double least = 0.5;
  constexpr double most = 1.6;
  return {volatility, volatility * (most - least) / (2 * z_95), least * volatility, most * volatility};
}

}  // namespace

forecast_horizon forecast_horizon::of(std::string_view text, std::optional<duration> step) {
  using namespace std::chrono_literals;
  if (text.empty()) return {};
  double count = 0;
  const std::string_view unit{std::from_chars(text.begin(), text.end(), count).ptr, text.end()};
  const duration length = unit == "ms" ? 1ms : unit == "s" ? 1s : unit == "m" ? 1min : unit == "h" ? duration{1h} : 0s;
  if (length > 0s) count = step && *step < day_length ? count * ratio_of(length, *step) : 0;
  if ((length == 0s && !unit.empty() && unit != "d") || !(count >= 1 && count <= most_steps) ||
      std::abs(count - std::round(count)) > 1e-6) {
    throw std::invalid_argument(
        "volatility.horizon must be 1 to 10,000,000 whole steps, such as 10, 5m or 1h, or trading "
        "days, such as 10d; not " +
        std::string(text));
  }
  return {std::round(count), unit == "d"};
}

volatility_forecaster::volatility_forecaster(const volatility_options& options)
    : options_(options), slot_length_(day_length / static_cast<duration::rep>(slots_for(options.step))),
      rhythm_(options.step), profile_(slots_for(options.step)), relative_(options.is_price) {}

volatility_forecaster::last_move volatility_forecaster::push(const market_sample& next) noexcept {
  using passage = trading_rhythm::passage;
  prefetch_each(usual_, profile_, noise_, price_);
  if (options_.forecasts) {
    prefetch_whole(mix_);
    prefetch_whole(changes_);
    of_steps_.prefetch();
  }
  last_move made{rhythm_.push(next)};
  const double before = price_;
  const double move = move_to(next.price);
  ++samples_;
  const bool ends_day = made.passage == passage::night || made.passage == passage::new_day;
  if (ends_day && !rhythm_.is_daily()) end_day();
  if (made.passage == passage::pause || next.is_unrelated) {
    made.passage = passage::pause;
    return made;
  }
  made.move = move;
  if (made.passage == passage::night) {
    take_night(move, price_ - before);
    return made;
  }
  take_step(made, price_ - before);
  return made;
}

inline double volatility_forecaster::move_to(double price) noexcept {
  if (relative_ && price <= 0) {
    relative_ = false;
    mix_ = changes_;
    usual_.forget_size();
    of_steps_ = of_blocks_ = scaled_law();
    of_nights_ = scaled_law(night_doubt);
    block_ = {};
    session_ = {};
  }
  const double before = std::exchange(price_, snap_equal(price, price_, price_));
  if (price_ == before) return 0;
  constexpr double largest_return = 700;
  return relative_ ? std::clamp(log_ratio(price, before), -largest_return, largest_return) : price - before;
}

void volatility_forecaster::adjust(const linear_map& change) noexcept {
  price_ = change(price_);
  changes_.rescale(change.scale);
  if (!relative_) {
    mix_.rescale(change.scale);
    usual_.rescale(change.scale);
  }
  if (relative_ && samples_ > 0 && price_ <= 0) static_cast<void>(move_to(price_));
}

[[gnu::always_inline]] inline void volatility_forecaster::take_step(last_move& made, double change) noexcept {
  const std::size_t slot = slot_at(rhythm_.time_of_day());
  made.factor = profile_.factor(slot);
  const double shape = made.factor * made.factor;
  // A reciprocal need not wait for the move, as a division would.
  const double per_factor = 1 / made.factor;
  const double move = made.move * per_factor;
  if (options_.has_noise && move != 0 && usual_.is_known()) noise_.push(move * (1 / std::sqrt(usual_.mean_square())));
  profile_.add(slot, usual_.push(move) * shape);
  if (!options_.forecasts) return;
  if (!options_.horizon.is_one_step()) add_to_block(made.move, shape, 0);
  if (mix_.is_ready()) of_steps_.add(move * (1 / std::sqrt(mix_.next())));
  relative_ ? variance_mix::push_both(mix_, move, changes_, change * per_factor) : mix_.push(move);
  session_.push(options_.step ? slot : static_cast<std::size_t>(rhythm_.time_of_day() / shortest_slot), made.move);
}

void volatility_forecaster::take_night(double move, double change) noexcept {
  constexpr double largest_square = 144;
  constexpr double largest_ratio = 25;
  constexpr double prior_nights = 5;
  constexpr double most_nights = 100;
  const double variance = night_variance();
  if (!options_.horizon.is_one_step()) add_to_block(move, 0, variance);
  if (!mix_.is_ready() || !(variance > 0)) return;
  const double square = move * move;
  night_worth_ = variance / mix_.level(steps_per_day());
  of_nights_.add(move / std::sqrt(variance));
  const double counted = std::min(square, largest_square * variance) / night_worth_;
  mix_.push_night(counted);
  if (relative_) changes_.push_night(square > 0 ? counted * change * change / square : 0);
  ++nights_;
  night_worth_ *= 1 + (std::min(square / variance, largest_ratio) - 1) / std::min(nights_ + prior_nights, most_nights);
}

void volatility_forecaster::add_to_block(double move, double shape, double night_variance) noexcept {
  constexpr double longest_block = 64;
  const double length = std::min(horizon_steps(), longest_block);
  if (block_.steps == 0 && mix_.is_ready()) block_.level = mix_.level(length);
  block_.move += move;
  block_.shape += shape;
  block_.night_variance += night_variance;
  ++block_.steps;
  if (block_.steps < length) return;
  const double variance = block_.level * without_noise(block_.shape, block_.steps) + block_.night_variance;
  if (block_.level > 0 && variance > 0) of_blocks_.add(block_.move / std::sqrt(variance));
  block_ = {};
}

void volatility_forecaster::end_day() noexcept {
  profile_.end_day();
  session_ = {};
  const double steps = steps_per_day();
  day_shape_ = shape_of(rhythm_.time_of_open(), steps) / steps;
}

std::size_t volatility_forecaster::slot_at(duration time_of_day) const noexcept {
  if (profile_.size() == 1) return 0;
  const auto slot = static_cast<std::size_t>((time_of_day - duration{1}) / slot_length_);
  return slot < profile_.size() ? slot : slot % profile_.size();
}

double volatility_forecaster::steps_per_day() const noexcept {
  if (rhythm_.is_daily() || rhythm_.step_length() == duration::zero()) return 1;
  return std::max(1.0, std::round(ratio_of(rhythm_.session_length(), rhythm_.step_length())));
}

double volatility_forecaster::horizon_steps() const noexcept {
  const double nights = std::floor(rhythm_.nights_per_day());
  return options_.horizon.count * (options_.horizon.in_days ? steps_per_day() + nights : 1);
}

bool volatility_forecaster::night_is_next() const noexcept {
  const std::optional<duration> left = options_.step ? rhythm_.until_night() : std::nullopt;
  return left && *left < rhythm_.step_length();
}

/// Of the steps that follow this time of day, with no night among them.
double volatility_forecaster::shape_of(duration time_of_day, double steps) const noexcept {
  if (profile_.days() == 0) return steps;
  const duration step = rhythm_.step_length();
  const double steps_in_slot = ratio_of(slot_length_, step);
  std::size_t slot = slot_at(time_of_day + step);
  double in_slot = ratio_of(slot_length_ - (time_of_day + step - duration{1}) % slot_length_ - duration{1}, step) + 1;
  double shape = 0;
  for (std::size_t passed = 0; steps > 0 && passed <= profile_.size(); ++passed) {
    const double taken = std::min(steps, in_slot);
    shape += taken * profile_.factor(slot) * profile_.factor(slot);
    steps -= taken;
    in_slot = steps_in_slot;
    slot = (slot + 1) % profile_.size();
  }
  return shape + steps * day_shape_;
}

volatility_forecaster::exposure volatility_forecaster::exposure_of(double steps) const noexcept {
  const std::optional<duration> left = options_.step ? rhythm_.until_night() : std::nullopt;
  const double today = left ? std::floor(ratio_of(*left, rhythm_.step_length())) : steps;
  if (steps <= today) return {shape_of(rhythm_.time_of_day(), steps), 0};
  const double stretch = steps_per_day() / rhythm_.nights_per_day();  // the steps between two nights
  const double later = steps - today - 1;
  const double whole = std::floor(later / (stretch + 1));
  const double last_day = std::min(stretch, later - whole * (stretch + 1));
  return {shape_of(rhythm_.time_of_day(), today) + whole * stretch * day_shape_ +
              shape_of(rhythm_.time_of_open(), last_day),
          whole + 1};
}

double volatility_forecaster::night_variance() const noexcept {
  constexpr double usual_share_of_a_session = 0.4;
  const double steps = steps_per_day();
  return mix_.level(steps) * (night_worth_ > 0 ? night_worth_ : usual_share_of_a_session * steps * noise_.lasting());
}

double volatility_forecaster::without_noise(double shape, double steps) const noexcept {
  const double lasting = noise_.lasting();
  return shape * (lasting + (1 - lasting) / std::max(1.0, steps * usual_.share()));
}

double volatility_forecaster::next_factor() const noexcept {
  return profile_.factor(slot_at(rhythm_.time_of_day() + rhythm_.step_length()));
}

double volatility_forecaster::next_variance() const noexcept {
  if (!mix_.is_ready()) return 0;
  if (night_is_next()) return night_variance();
  return mix_.next() * std::pow(next_factor(), 2);
}

double volatility_forecaster::variance(double steps) const noexcept {
  if (steps == 1) return next_variance();
  const exposure ahead = exposure_of(steps);
  return mix_.level(steps) * without_noise(ahead.shape, steps) +
         (ahead.nights > 0 ? ahead.nights * night_variance() : 0);
}

parameter volatility_forecaster::annual() const noexcept {
  const double steps = steps_per_day();
  if (options_.steps_per_year > 0 && (!options_.step || rhythm_.is_daily()))
    return with_realised_range(std::sqrt(mix_.next() * noise_.lasting() * options_.steps_per_year));
  if (!options_.step && !rhythm_.knows_day()) return std::nullopt;
  const double nights = rhythm_.nights_per_day();
  const double day =
      mix_.level(steps) * without_noise(steps * day_shape_, steps) + (nights > 0 ? nights * night_variance() : 0);
  return with_realised_range(std::sqrt(day * rhythm_.days_per_year()));
}

volatility_estimate volatility_forecaster::solve() const noexcept {
  constexpr double shortfall_share = 0.025;
  volatility_estimate result;
  result.n = samples_;
  result.relative = quantity{relative_ ? 1.0 : 0.0};
  if (session_.has_returns() && rhythm_.has_times_of_day()) {
    result.session_variance = quantity::positive(session_.total(), session_.log_error());
    result.session_jumps = quantity{session_.jumps()};
  }
  if (samples_ < fewest_samples) return result;
  result.status = mix_.is_ready()                        ? status::ok
                  : mix_.next() > 0 || mix_.steps() == 0 ? status::unresolved
                                                         : status::flat;
  if (result.status != status::ok) return result;

  result.annual = annual();
  result.flags.set(flag::day_assumed, result.annual && options_.step && !rhythm_.knows_day());
  result.flags.set(flag::noisy, is_noisy());
  const double steps = horizon_steps();
  const double deviation = std::sqrt(variance(steps));
  const scaled_law& law = steps > 1 ? of_blocks_ : night_is_next() ? of_nights_ : of_steps_;
  result.next = with_realised_range(deviation);
  for (const auto& [member, share] : {std::pair{&volatility_estimate::q01, 0.01},
                                      {&volatility_estimate::q05, 0.05},
                                      {&volatility_estimate::q95, 0.95},
                                      {&volatility_estimate::q99, 0.99}})
    result.*member = quantity{deviation * law.quantile(share)};
  result.shortfall = quantity{deviation * law.mean_below(shortfall_share)};
  return result;
}

void volatility_forecaster::exchange_state(state_archive& archive) {
  archive(rhythm_, mix_, changes_, usual_, profile_, noise_, session_, of_steps_, of_nights_, of_blocks_, block_);
  archive(day_shape_, night_worth_, nights_, price_, samples_, relative_);
}

}  // namespace tickfit
