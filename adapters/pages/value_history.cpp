#include "adapters/pages/value_history.hpp"

#include "adapters/pages/drawn_numbers.hpp"
#include "adapters/pages/history_fields.hpp"
#include "adapters/pages/series_facts.hpp"

#include <bit>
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

}  // namespace

value_history::cell value_history::cell::of(const parameter& number) noexcept {
  const quantity known = number.value_or(quantity{NAN});
  cell packed{
      {}, leading_word(known.value - known.low.value_or(NAN)), leading_word(known.high.value_or(NAN) - known.value)};
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(known.value) + half_word;
  for (std::size_t i = 0; i < packed.leading.size(); ++i)
    packed.leading[i] = static_cast<std::uint16_t>(bits >> (word_bits * (i + 1)));
  return packed;
}

double value_history::cell::value() const noexcept {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < leading.size(); ++i) bits |= std::uint64_t{leading[i]} << (word_bits * (i + 1));
  return std::bit_cast<double>(bits);
}

value_history::interval value_history::cell::read() const noexcept {
  const double number = value();
  return {number, number - from_leading_word(below), number + from_leading_word(above)};
}

void value_history::extremes::include(const extremes& other) noexcept {
  if (other.low < low) {
    low = other.low;
    lowest = other.lowest;
  }
  if (other.high > high) {
    high = other.high;
    highest = other.highest;
  }
}

void value_history::extremes::mark(std::vector<bool>& kept) const {
  kept[lowest] = true;
  kept[highest] = true;
}

std::span<const value_history::cell> value_history::row(std::size_t solve) const noexcept {
  return std::span{cells_}.subspan(solve * columns_.size(), columns_.size());
}

void value_history::set_columns(std::vector<column> columns) {
  std::vector<cell> cells(moments_.size() * columns.size(), cell::of(std::nullopt));
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const auto known = std::ranges::find(columns_, columns[c].key, &column::key);
    if (known == columns_.end()) continue;
    columns[c].sharpest = known->sharpest;
    const auto place = static_cast<std::size_t>(known - columns_.begin());
    for (std::size_t i = 0; i < moments_.size(); ++i) cells[i * columns.size() + c] = row(i)[place];
  }
  columns_ = std::move(columns);
  cells_ = std::move(cells);
  moments_.shrink_to_fit();  // so that `add` makes room in both at once
}

std::size_t value_history::most_solves(const history_limits& limits) const noexcept {
  constexpr std::size_t fewest = 8;
  const std::size_t bytes_each = sizeof(moment) + columns_.size() * sizeof(cell);
  return std::max(fewest, std::min(limits.solves, limits.bytes / bytes_each));
}

std::uint64_t value_history::forget_after(timestamp time) {
  if (moments_.empty() || moments_.back().as_of <= time) return 0;
  const auto first = std::ranges::upper_bound(moments_, time, {}, &moment::as_of);
  const std::uint64_t forgotten = moments_.back().number - first->number + 1;
  truncate(static_cast<std::size_t>(first - moments_.begin()));
  return forgotten;
}

void value_history::add(const solve_result& solve, bool follows, const history_limits& limits) {
  window_ = solve.window;
  std::uint64_t number = moments_.empty() ? 0 : moments_.back().number + 1;
  if (!moments_.empty() && moments_.back().as_of == solve.as_of && (solve.repeats || solve.has(flag::restored))) {
    --number;
    truncate(moments_.size() - 1);
    follows = false;
  }
  const std::size_t most = most_solves(limits);
  while (moments_.size() >= most) thin(limits);
  if (moments_.size() == moments_.capacity()) {  // Left to itself, a vector would grow past the limit.
    const std::size_t room = std::min(most, 2 * moments_.size() + 1);
    moments_.reserve(room);
    cells_.reserve(room * columns_.size());
  }
  moments_.push_back({solve.as_of, solve.samples, number});
  cells_.push_back(cell::of(quantity{solve.last.value_or(NAN)}));
  for (const estimate& each : solve.estimates) {
    for (const parameter& found : each.parameters) cells_.push_back(cell::of(found));
  }
  for (std::size_t i = 0; i < ratio_count(solve); ++i) cells_.push_back(cell::of(ratio_of(solve, i)));
  if (follows && moments_.size() > 1) note_sharp_changes();
}

void value_history::note_sharp_changes() {
  const std::span<const cell> before = row(moments_.size() - 2);
  const std::span<const cell> now = row(moments_.size() - 1);
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const interval from = before[c].read();
    const double to = now[c].value();
    const double excess = (to - from.value) / ((to > from.value ? from.high : from.low) - from.value);
    if (std::isfinite(excess) && excess > columns_[c].sharpest.excess)
      columns_[c].sharpest = {excess, moments_.back().as_of, from.value, to};
  }
}

void value_history::shrink(const history_limits& limits) {
  const std::size_t most = most_solves(limits);
  if (moments_.capacity() <= most) return;
  while (moments_.size() > most) thin(limits);
  moments_.shrink_to_fit();
  cells_.shrink_to_fit();
}

/// Drops the oldest eighth if the rest reach far enough back. Otherwise it frees a quarter of the room.
void value_history::thin(const history_limits& limits) {
  const std::size_t eighth = moments_.size() / 8;
  const std::uint64_t newest = moments_.back().samples;
  if (limits.windows > 0 && newest >= moments_[eighth].samples + limits.windows * window_) {
    std::vector<bool> kept(eighth, false);
    kept.resize(moments_.size(), true);
    keep_only(kept);
    return;
  }
  const std::size_t most = most_solves(limits);
  for (;; stride_ *= 2) {
    const std::vector<bool> kept = outline(most);
    if (static_cast<std::size_t>(std::ranges::count(kept, true)) > most - most / 4) continue;
    keep_only(kept);
    return;
  }
}

/// A row for each stretch. A column with no value in it points at the stretch's first solve.
std::vector<value_history::extremes> value_history::extremes_by_stretch() const {
  std::vector<extremes> found;
  std::uint64_t stretch_end = 0;
  for (std::size_t i = 0; i < moments_.size(); ++i) {
    if (moments_[i].number >= stretch_end) {
      stretch_end = (moments_[i].number / stride_ + 1) * stride_;
      found.resize(found.size() + columns_.size(), {.lowest = i, .highest = i});
    }
    const std::span<extremes> stretch = std::span{found}.last(columns_.size());
    const std::span<const cell> cells = row(i);
    for (std::size_t c = 0; c < cells.size(); ++c) {
      const double value = cells[c].value();
      stretch[c].include({value, value, i, i});
    }
  }
  return found;
}

std::vector<bool> value_history::outline(std::size_t most) const {
  constexpr std::size_t room_for_parameters = 64;
  const std::size_t width = columns_.size();
  const std::vector<extremes> by_stretch = extremes_by_stretch();
  std::vector<extremes> overall(width);
  std::vector<double> summed_range(width);
  for (std::size_t start = 0; start < by_stretch.size(); start += width) {
    for (std::size_t c = 0; c < width; ++c) {
      overall[c].include(by_stretch[start + c]);
      summed_range[c] += by_stretch[start + c].range();
    }
  }

  std::vector<bool> kept(moments_.size());
  kept.front() = true;
  kept.back() = true;
  for (std::size_t i = 0; i < kept.size() && most >= room_for_parameters; ++i) kept[i] = kept[i] || is_even(i);
  std::size_t columns_left = most / 8;
  for (const bool is_headline : {true, false}) {
    for (std::size_t c = 1; c < width && columns_left > 0; ++c) {
      if (columns_[c].is_headline != is_headline || overall[c].range() == 0) continue;
      overall[c].mark(kept);
      --columns_left;
    }
  }
  for (std::size_t start = 0; start < by_stretch.size(); start += width) {
    by_stretch[start].mark(kept);
    // A column that is all noise has the same share in every stretch, and so gives way to one with a spike.
    std::size_t liveliest = 0;
    double largest_share = 0;
    for (std::size_t c = 1; c < width && most >= room_for_parameters; ++c) {
      const double range = by_stretch[start + c].range();
      if (range <= largest_share * summed_range[c]) continue;
      liveliest = c;
      largest_share = range / summed_range[c];
    }
    by_stretch[start + liveliest].mark(kept);
  }
  return kept;
}

void value_history::keep_only(const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < moments_.size(); ++i) {
    if (!kept[i]) continue;
    if (count < i) {
      moments_[count] = moments_[i];
      std::ranges::copy(row(i), cells_.data() + count * columns_.size());
    }
    ++count;
  }
  truncate(count);
}

void value_history::truncate(std::size_t solves) {
  moments_.resize(solves);
  cells_.resize(solves * columns_.size());
}

std::size_t value_history::place_of(timestamp time) const {
  const auto found = std::ranges::lower_bound(moments_, time, {}, &moment::as_of);
  return std::min(static_cast<std::size_t>(found - moments_.begin()), std::max<std::size_t>(moments_.size(), 1) - 1);
}

/// The places of the solves that come after a pause far longer than a stretch.
std::vector<std::size_t> value_history::holes() const {
  constexpr double long_pause = 8;
  if (moments_.size() < 2) return {};
  const auto seconds_before = [this](std::size_t i) {
    return std::chrono::duration<double>(moments_[i].as_of - moments_[i - 1].as_of).count();
  };
  std::vector<double> paces(moments_.size() - 1);
  for (std::size_t i = 1; i < moments_.size(); ++i)
    paces[i - 1] = seconds_before(i) / static_cast<double>(moments_[i].number - moments_[i - 1].number);
  const auto median = paces.begin() + std::ssize(paces) / 2;
  std::ranges::nth_element(paces, median);
  std::vector<std::size_t> places;
  for (std::size_t i = 1; i < moments_.size() && *median > 0; ++i) {
    if (seconds_before(i) > long_pause * *median * static_cast<double>(stride_)) places.push_back(i);
  }
  return places;
}

void value_history::write_times(json_writer& json) const {
  std::vector<double> samples(moments_.size());
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = row(i).front().value();
  json.member("stride", stride_);
  json.member("count", moments_.empty() ? 0 : moments_.back().number - moments_.front().number + 1);
  json.key("time").array(moments_, [&](const moment& each) { json.value(milliseconds_of(each.as_of)); });
  write_drawn(json.key("last"), samples);
  json.key("holes").values(holes());
  if (stride_ == 1) return;
  json.key("even").array([&] {
    for (std::size_t i = 0; i < moments_.size(); ++i) {
      if (is_even(i)) json.value(i);
    }
  });
}

void value_history::write_column(json_writer& json, std::size_t place) const {
  json.object([&] {
    if (place >= columns_.size()) return;
    std::vector<double> numbers(moments_.size());
    for (const auto& [key, part] :
         {std::pair{"value", &interval::value}, {"low", &interval::low}, {"high", &interval::high}}) {
      for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = row(i)[place].read().*part;
      if (std::ranges::any_of(numbers, usable)) write_drawn(json.key(key), numbers);
    }
    const sharpest_change& sharpest = columns_[place].sharpest;
    if (sharpest.excess <= 1) return;
    json.key("sharpest").object([&] {
      json.member("time", milliseconds_of(sharpest.as_of));
      write_drawn(json.key("values"), std::array{sharpest.from, sharpest.to});
    });
  });
}

void value_history::pack(std::string& out) const {
  using namespace byte_fields;
  for (const std::uint64_t number : {std::uint64_t{window_}, stride_, std::uint64_t{columns_.size()}})
    put_number(out, number);
  for (const column& each : columns_) {
    put_text(out, each.key);
    put_number(out, std::uint64_t{each.is_headline});
    put_raw(out, each.sharpest);
  }
  put_number(out, moments_.size());
  for (std::size_t i = 0; i < moments_.size(); ++i) {
    put_raw(out, moments_[i]);
    for (const cell& each : row(i)) put_raw(out, each);
  }
}

value_history value_history::unpack(std::string_view& bytes) {
  using namespace byte_fields;
  static_assert(sizeof(sharpest_change) == 32 && sizeof(moment) == 24 && sizeof(cell) == 10, "these are stored");
  value_history history;
  history.window_ = take_number(bytes);
  history.stride_ = take_number(bytes);
  for (std::uint64_t left = take_number(bytes); left > 0; --left)
    history.columns_.push_back(
        {std::string(take_text(bytes)), take_number(bytes) != 0, take_raw<sharpest_change>(bytes)});
  const std::uint64_t solves = take_number(bytes);
  require(history.stride_ > 0 && solves <= bytes.size() && solves * history.columns_.size() <= bytes.size());
  require(solves == 0 || !history.columns_.empty());
  history.moments_.reserve(solves);
  history.cells_.reserve(solves * history.columns_.size());
  for (std::uint64_t i = 0; i < solves; ++i) {
    history.moments_.push_back(take_raw<moment>(bytes));
    for (std::size_t c = 0; c < history.columns_.size(); ++c) history.cells_.push_back(take_raw<cell>(bytes));
  }
  return history;
}

}  // namespace tickfit
