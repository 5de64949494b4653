#include "tickfit/volatility/volatility_alarm.hpp"

#include "numeric/widest_vectors.hpp"

namespace tickfit {
namespace {

constexpr unsigned half_of_a_double = 32;

std::int32_t leading_bits(double square) noexcept {
  return static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(square) >> half_of_a_double);
}

template <std::size_t End> std::array<double, End> logarithms_below() noexcept {
  std::array<double, End> logarithms{};
  for (std::size_t number = 1; number < End; ++number) logarithms[number] = std::log(static_cast<double>(number));
  return logarithms;
}

/// Two for each value that is greater, and one for each that is equal.
template <std::size_t Size>
std::size_t halves_above(const std::array<std::int32_t, Size>& values, std::int32_t judged) noexcept {
  constexpr std::size_t parts = 4;  // that are counted side by side
  constexpr std::size_t part_size = Size / parts;
  std::int32_t halves = 0;
  for (std::size_t i = 0; i < part_size; ++i) {
    std::int32_t here = 0;
    for (std::size_t part = 0; part < parts; ++part) here += std::clamp(values[part * part_size + i] - judged, -1, 1);
    halves += here;
  }
  return static_cast<std::size_t>(std::ptrdiff_t{halves} + std::ptrdiff_t{Size});
}

/// Those of 20 seconds, or of a minute where prices bounce; 60 ticks where there is no clock.
std::size_t steps_to_pool(const volatility_forecaster& source) noexcept {
  constexpr std::size_t ticks = 60;
  const std::optional<duration> step = source.options().step;
  if (!step) return source.options().has_noise && !source.rhythm().is_daily() ? ticks : 1;
  return static_cast<std::size_t>(
      std::max<duration::rep>(1, std::chrono::seconds{source.is_noisy() ? 60 : 20} / *step));
}

/// How much larger than before moves may be with no cause for alarm. Until the profile has seen some days, that must
/// take in an ordinary open and close.
double allowance_for(const volatility_forecaster& source, bool is_pooled) noexcept {
  constexpr double at_any_time = 0.75;
  constexpr double at_the_open = 4;
  constexpr std::chrono::duration<double> fading_of_open = std::chrono::minutes{40};
  constexpr double days_to_halve = 3;
  constexpr double trivial_rise = 1.15;  // the ranks of pooled squares would show less
  const trading_rhythm& rhythm = source.rhythm();
  const double least = is_pooled ? trivial_rise : 1;
  if (!rhythm.has_times_of_day()) return least;
  const std::optional<duration> since_open = rhythm.since_night();
  const double opening = since_open ? at_the_open * std::exp(-*since_open / fading_of_open) : 0;
  return std::max(least,
                  1 + (at_any_time + opening) / (1 + static_cast<double>(source.profile().days()) / days_to_halve));
}

}  // namespace

void volatility_alarm::push(const volatility_forecaster& source,
                            const volatility_forecaster::last_move& made) noexcept {
  constexpr std::size_t steps_that_outlast_bounce = 10;
  if (source.is_relative() != is_relative_) {
    *this = {};
    is_relative_ = source.is_relative();
  }
  if (!made.is_step()) return;
  if (steps_left_ == 0) {
    pool_length_ = steps_to_pool(source);
    steps_left_ = pool_length_;
    block_length_ = source.is_noisy() ? steps_that_outlast_bounce : 1;
  }
  block_ += made.move * (1 / made.factor);
  --steps_left_;
  if (++in_block_ < block_length_ && steps_left_ > 0) return;
  pooled_ += block_ * block_;
  block_ = 0;
  in_block_ = 0;
  if (steps_left_ > 0) return;
  judge(pooled_ * (1 / static_cast<double>(pool_length_)), allowance_for(source, pool_length_ > 1));
  pooled_ = 0;
}

void volatility_alarm::judge(double square, double allowance) noexcept {
  constexpr std::size_t fewest = 50;
  constexpr double power = 0.6;  // of the alternative, under which small p have the density 0.4 p^-0.6
  constexpr double on_at = 7;
  constexpr double most_evidence = 10;
  constexpr double recent_memory = 6;
  const double judged = square * (1 / (allowance * allowance));
  const std::size_t count = std::min(seen_, history);
  if (count >= fewest) {
    static const auto logarithms = logarithms_below<2 * (history + 1) + 1>();
    std::size_t halves = 0;
    with_widest_vectors([&](auto) { halves = halves_above(squares_, leading_bits(judged)); });
    const double log_p = logarithms[halves + 1] - logarithms[2 * (count + 1)];
    // Whether any evidence is left is a toss-up that is known late, so nothing branches on it.
    const double sum = evidence_ + (std::log(1 - power) - power * log_p);
    evidence_ = std::min((sum + std::abs(sum)) / 2, most_evidence);
    is_on_ = evidence_ >= (is_on_ ? std::numeric_limits<double>::min() : on_at);
  }
  recent_ += (square - recent_) * (1 / recent_memory);
  // While evidence gathers, a rise must not outrank its own next moves by the allowance.
  const std::int32_t gathers = int{evidence_ > 0} & int{!is_on_};
  squares_[seen_ % history] = leading_bits(square) + gathers * (leading_bits(judged) - leading_bits(square));
  ++seen_;
}

double volatility_alarm::ratio() const noexcept {
  double total = 0;
  for (const std::int32_t bits : std::span{squares_}.first(std::min(seen_, history)))
    total += std::bit_cast<double>(std::int64_t{bits} << half_of_a_double);
  return total > 0 ? std::sqrt(recent_ * static_cast<double>(std::min(seen_, history)) / total) : 0;
}

}  // namespace tickfit
