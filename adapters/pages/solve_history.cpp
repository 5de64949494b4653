#include "adapters/pages/solve_history.hpp"

#include "adapters/pages/series_facts.hpp"

#include <bit>
#include <charconv>
#include <cmath>

namespace tickfit {
namespace {

constexpr unsigned word_bits = 16;
constexpr std::uint32_t half_word = 1U << (word_bits - 1);  // added so that dropping a word rounds

std::uint16_t leading_word(double value) noexcept {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto narrow = static_cast<float>(std::clamp(value, -largest, largest));
  return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(narrow) + half_word) >> word_bits);
}

double from_leading_word(std::uint16_t word) noexcept {
  return double{std::bit_cast<float>(std::uint32_t{word} << word_bits)};
}

int digits_for(std::span<const double> values) {
  constexpr double fewest = 5;
  constexpr double most = 17;
  constexpr int for_a_constant = 10;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low >= high) return for_a_constant;
  const double beyond_range = std::ceil(std::log10(std::max(-low, high) / (high - low)));
  return static_cast<int>(std::clamp(fewest + beyond_range, fewest, most));
}

}  // namespace

void write_drawn(json_writer& json, std::span<const double> values) {
  const int digits = digits_for(values);
  json.array(values, [&](double value) {
    std::array<char, 32> text;
    const char* const end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
    json.literal(std::isfinite(value) ? std::string_view(text.data(), end) : "null");
  });
}

double milliseconds_of(timestamp time) noexcept {
  const auto whole = std::chrono::floor<std::chrono::milliseconds>(time);
  const std::chrono::duration<double, std::milli> rest = time - whole;
  return static_cast<double>(whole.time_since_epoch().count()) + rest.count();
}

solve_history::cell solve_history::cell::of(const parameter& number) noexcept {
  const quantity known = number.value_or(quantity{NAN});
  cell packed{
      {}, leading_word(known.value - known.low.value_or(NAN)), leading_word(known.high.value_or(NAN) - known.value)};
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(known.value) + half_word;
  for (std::size_t i = 0; i < packed.value.size(); ++i)
    packed.value[i] = static_cast<std::uint16_t>(bits >> (word_bits * (i + 1)));
  return packed;
}

solve_history::interval solve_history::cell::read() const noexcept {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < value.size(); ++i) bits |= std::uint64_t{value[i]} << (word_bits * (i + 1));
  const auto number = std::bit_cast<double>(bits);
  return {number, number - from_leading_word(below), number + from_leading_word(above)};
}

std::size_t solve_history::most_solves(const history_limits& limits) const noexcept {
  constexpr std::size_t fewest = 8;
  const std::size_t bytes_each = sizeof(moment) + fits_ * sizeof(state) + parameters_ * sizeof(cell);
  return std::max(fewest, std::min(limits.solves, limits.bytes / bytes_each));
}

void solve_history::add(const solve_result& solve, const history_limits& limits) {
  std::size_t parameters = ratio_count(solve);
  for (const estimate& each : solve.estimates) parameters += each.parameters.size();
  if (solve.estimates.size() != fits_ || parameters != parameters_) *this = {};
  fits_ = solve.estimates.size();
  parameters_ = parameters;
  window_ = solve.window;
  const std::size_t most = most_solves(limits);
  while (!moments_.empty()) {
    if (moments_.back().number % stride_ != 0) truncate(moments_.size() - 1);  // it was kept only as the newest
    if (moments_.size() < most) break;
    thin(limits);
  }
  if (moments_.size() == moments_.capacity()) {  // Left to itself, a vector would grow past the limit.
    const std::size_t room = std::min(most, 2 * moments_.size() + 1);
    moments_.reserve(room);
    states_.reserve(room * fits_);
    cells_.reserve(room * parameters_);
  }
  moments_.push_back({solve.as_of, solve.last.value_or(NAN), solve.samples, added_});
  ++added_;
  for (const estimate& each : solve.estimates) {
    states_.push_back({each.status, each.verdict, each.flags});
    for (const parameter& number : each.parameters) cells_.push_back(cell::of(number));
  }
  for (std::size_t i = 0; i < ratio_count(solve); ++i) cells_.push_back(cell::of(ratio_of(solve, i)));
}

void solve_history::shrink(const history_limits& limits) {
  const std::size_t most = most_solves(limits);
  if (moments_.capacity() <= most) return;
  while (moments_.size() > most) thin(limits);
  moments_.shrink_to_fit();
  states_.shrink_to_fit();
  cells_.shrink_to_fit();
}

/// Drops the oldest eighth if the rest reach far enough back, and otherwise every second solve.
void solve_history::thin(const history_limits& limits) {
  const moment newest = moments_.back();
  const moment oldest = moments_[moments_.size() / 8];
  if (limits.windows > 0 && newest.samples - oldest.samples >= limits.windows * window_) {
    keep_only([&](const moment& each) { return each.number >= oldest.number; });
    return;
  }
  stride_ *= 2;
  keep_only([&](const moment& each) { return each.number % stride_ == 0 || each.number == newest.number; });
}

template <class Keep> void solve_history::keep_only(Keep keep) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < moments_.size(); ++i) {
    if (!keep(moments_[i])) continue;
    if (kept < i) {
      moments_[kept] = moments_[i];
      std::copy_n(states_.data() + i * fits_, fits_, states_.data() + kept * fits_);
      std::copy_n(cells_.data() + i * parameters_, parameters_, cells_.data() + kept * parameters_);
    }
    ++kept;
  }
  truncate(kept);
}

void solve_history::truncate(std::size_t solves) {
  moments_.resize(solves);
  states_.resize(solves * fits_);
  cells_.resize(solves * parameters_);
}

void solve_history::write_times(json_writer& json) const {
  std::vector<double> newest(moments_.size());
  std::ranges::transform(moments_, newest.begin(), &moment::newest);
  json.object([&] {
    json.member("stride", stride_);
    json.key("time").array(moments_, [&](const moment& each) { json.value(milliseconds_of(each.as_of)); });
    write_drawn(json.key("last"), newest);
  });
}

void solve_history::write_states(json_writer& json, std::size_t fit) const {
  json.array([&] {
    std::vector<std::string_view> before;
    for (std::size_t i = 0; i < moments_.size() && fit < fits_; ++i) {
      const state& each = states_[i * fits_ + fit];
      std::vector<std::string_view> words{each.verdict != verdict::none ? name(each.verdict) : name(each.status)};
      each.flags.for_each([&words](flag raised) {
        if (raised != flag::closing) words.push_back(name(raised));
      });
      if (words == before) continue;
      json.object([&] {
        json.member("at", i);
        json.member("state", words.front());
        json.key("flags").values(std::span{words}.subspan(1));
      });
      before = std::move(words);
    }
  });
}

void solve_history::write_parameter(json_writer& json, std::size_t place) const {
  std::vector<double> column(place < parameters_ ? moments_.size() : 0);
  json.object([&] {
    for (const auto& [key, part] :
         {std::pair{"value", &interval::value}, {"low", &interval::low}, {"high", &interval::high}}) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] = cells_[i * parameters_ + place].read().*part;
      if (std::ranges::any_of(column, usable)) write_drawn(json.key(key), column);
    }
  });
}

}  // namespace tickfit
