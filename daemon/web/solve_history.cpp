#include "daemon/web/solve_history.hpp"

#include "daemon/web/drawn_numbers.hpp"
#include "adapters/text/json_text.hpp"

#include <bit>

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

}  // namespace

solve_history::cell solve_history::cell::of(const solve_digest::interval& number) noexcept {
  cell packed{{}, leading_word(number.value - number.low), leading_word(number.high - number.value)};
  std::uint64_t bits = std::bit_cast<std::uint64_t>(number.value) + half_word;
  for (std::uint16_t& word : packed.value) word = static_cast<std::uint16_t>(bits >>= word_bits);
  return packed;
}

solve_digest::interval solve_history::cell::read() const noexcept {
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

void solve_history::add(const solve_digest& solve, const history_limits& limits) {
  const solve_digest::header& head = solve.head();
  if (head.fits != fits_ || head.parameters != parameters_) *this = {};
  fits_ = head.fits;
  parameters_ = head.parameters;
  window_ = head.window;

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
  moments_.push_back({head.as_of, head.newest, head.samples, added_++});
  for (std::size_t i = 0; i < fits_; ++i) {
    const outcome each = solve.fit(i);
    states_.push_back({each.status, each.verdict, each.flags});
  }
  for (std::size_t i = 0; i < parameters_; ++i) cells_.push_back(cell::of(solve.parameter(i)));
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

void solve_history::append_times(std::string& out) const {
  append_integer(out.append(R"({"stride":)"), static_cast<std::int64_t>(stride_));
  append_array(append_key(out, "time"), moments_,
               [](std::string& to, const moment& each) { append_milliseconds(to, each.as_of); });
  std::vector<double> newest(moments_.size());
  std::ranges::transform(moments_, newest.begin(), &moment::newest);
  append_drawn(append_key(out, "last"), newest);
  out += '}';
}

void solve_history::append_states(std::string& out, std::size_t fit) const {
  out += '[';
  std::string before;
  for (std::size_t i = 0; i < moments_.size() && fit < fits_; ++i) {
    const state& each = states_[i * fits_ + fit];
    std::string words;
    append_json_string(words, each.verdict != verdict::none ? name(each.verdict) : name(each.status));
    append_key(words, "flags") += '[';
    each.flags.for_each([&words](flag raised) {
      if (raised != flag::closing) append_json_string(separate(words), name(raised));
    });
    if (words == before) continue;
    append_integer(separate(out).append(R"({"at":)"), static_cast<std::int64_t>(i));
    append_key(out, "state").append(words).append("]}");
    before = std::move(words);
  }
  out += ']';
}

void solve_history::append_parameter(std::string& out, std::size_t place) const {
  using interval = solve_digest::interval;
  out += '{';
  std::vector<double> column(place < parameters_ ? moments_.size() : 0);
  for (const auto& [key, part] :
       {std::pair{"value", &interval::value}, {"low", &interval::low}, {"high", &interval::high}}) {
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = cells_[i * parameters_ + place].read().*part;
    if (std::ranges::any_of(column, usable)) append_drawn(append_key(out, key), column);
  }
  out += '}';
}

}  // namespace tickfit
