#include "adapters/journal/stored_form.hpp"

#include "adapters/text/byte_fields.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {
namespace {

using namespace byte_fields;

constexpr std::uint64_t stored_form_version = 1;

constexpr unsigned break_bit = 1;
constexpr unsigned gap_bit = 2;
constexpr unsigned carried_bit = 4;
constexpr unsigned partial_bit = 8;
constexpr unsigned night_bit = 16;

unsigned bits_of(sample_marks marks) noexcept {
  return (marks.after_break ? break_bit : 0) | (marks.after_gap ? gap_bit : 0) | (marks.carried ? carried_bit : 0) |
         (marks.partial ? partial_bit : 0) | (marks.after_night ? night_bit : 0);
}

sample_marks marks_of(unsigned bits) noexcept {
  return {(bits & break_bit) != 0, (bits & gap_bit) != 0, (bits & carried_bit) != 0, (bits & partial_bit) != 0,
          (bits & night_bit) != 0};
}

void put_values(std::string& out, std::span<const double> values) {
  put_number(out, values.size());
  out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

std::vector<double> take_values(std::string_view& bytes) {
  const std::uint64_t count = take_number(bytes);
  require(count <= bytes.size() / sizeof(double));
  std::vector<double> values(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(double)));
  return values;
}

void put_track(std::string& out, const sample_track& track) {
  put_number(out, track.width);
  put_values(out, track.values);
  for (const sample_marks marks : track.marks) out += static_cast<char>(bits_of(marks));
}

sample_track take_track(std::string_view& bytes) {
  sample_track track;
  track.width = take_number(bytes);
  track.values = take_values(bytes);
  require(track.width >= 1 && track.width <= max_legs && track.values.size() % track.width == 0);
  require(std::ranges::all_of(track.values, usable));
  track.marks.resize(track.values.size() / track.width);
  require(track.size() <= bytes.size());
  for (sample_marks& marks : track.marks) marks = marks_of(raw_bytes::take<std::uint8_t>(bytes));
  return track;
}

/// Each is the change of the gap between times, which on a clock is zero.
void put_times(std::string& out, std::span<const timestamp> times) {
  std::uint64_t previous = 0;
  std::uint64_t previous_gap = 0;
  for (const timestamp time : times) {
    const std::uint64_t gap = std::bit_cast<std::uint64_t>(time) - previous;
    put_number(out, folded(gap - previous_gap));
    previous += gap;
    previous_gap = gap;
  }
}

std::vector<timestamp> take_times(std::string_view& bytes, std::size_t count) {
  std::vector<timestamp> times(count);
  std::uint64_t previous = 0;
  std::uint64_t gap = 0;
  for (timestamp& time : times) {
    gap += unfolded(take_number(bytes));
    previous += gap;
    time = std::bit_cast<timestamp>(previous);
  }
  return times;
}

}  // namespace

std::string pack_series(const stored_series& stored) {
  std::string out;
  put_number(out, stored_form_version);
  put_text(out, stored.name);
  put_text(out, stored.recipe);
  put_track(out, stored.samples);
  put_track(out, stored.legs);
  put_times(out, stored.times);
  put_values(out, {&stored.last_level, 1});
  put_values(out, stored.weights);
  put_number(out, stored.solves);
  put_number(out, stored.has_gone ? 1 : 0);
  put_number(out, stored.alerts.size());
  for (const stored_series::standing_alert& each : stored.alerts) {
    put_text(out, each.name);
    put_values(out, each.value ? std::span{&*each.value, 1} : std::span<const double>{});
    put_text(out, each.symbol);
    put_number(out, folded(static_cast<std::uint64_t>(each.date.time_since_epoch().count())));
  }
  put_number(out, stored.faults.size());
  for (const stored_series::fault& each : stored.faults) {
    put_number(out, each.leg);
    put_times(out, {&each.time, 1});
    put_number(out, each.samples_since);
    put_number(out, each.is_step ? 1 : 0);
  }
  return out;
}

stored_series unpack_series(std::string_view bytes) {
  require(take_number(bytes) == stored_form_version);
  stored_series stored;
  stored.name = take_text(bytes);
  stored.recipe = take_text(bytes);
  stored.samples = take_track(bytes);
  stored.legs = take_track(bytes);
  require(stored.legs.size() == 0 || stored.legs.size() >= stored.samples.size());
  stored.times = take_times(bytes, std::max(stored.samples.size(), stored.legs.size()));
  const std::vector<double> last_level = take_values(bytes);
  require(last_level.size() == 1);
  stored.last_level = last_level.front();
  stored.weights = take_values(bytes);
  stored.solves = take_number(bytes);
  stored.has_gone = take_number(bytes) != 0;
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    stored_series::standing_alert& each = stored.alerts.emplace_back();
    each.name = take_text(bytes);
    for (const double value : take_values(bytes)) each.value = value;
    each.symbol = take_text(bytes);
    each.date = std::chrono::sys_days{std::chrono::days{static_cast<std::int64_t>(unfolded(take_number(bytes)))}};
  }
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    stored_series::fault& each = stored.faults.emplace_back();
    each.leg = static_cast<std::uint32_t>(take_number(bytes));
    each.time = take_times(bytes, 1).front();
    each.samples_since = take_number(bytes);
    each.is_step = take_number(bytes) != 0;
  }
  require(bytes.empty());
  return stored;
}

}  // namespace tickfit
