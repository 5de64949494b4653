#include "adapters/pages/forecast_track.hpp"

#include "adapters/pages/drawn_numbers.hpp"
#include "adapters/pages/history_fields.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickfit {
namespace {

/// A parameter of the first fit with the role, less `origin`. NaN if there is none.
float forecast_of(const solve_result& solve, role wanted, std::string_view name, double origin = 0) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto found = std::ranges::find_if(solve.estimates, [&](const estimate& each) { return each.fit->has(wanted); });
  const parameter number = found != solve.estimates.end() ? (*found)[name] : std::nullopt;
  return number ? static_cast<float>(std::clamp(number->value - origin, -largest, largest)) : NAN;
}

}  // namespace

std::size_t forecast_track::most_in(std::size_t bytes) noexcept {
  constexpr std::size_t fewest = 16;
  constexpr std::size_t enough = 1200;
  return std::clamp(bytes / sizeof(entry), fewest, enough);
}

void forecast_track::set_subject(std::string subject) {
  if (subject != subject_) kept_.clear();
  subject_ = std::move(subject);
}

void forecast_track::add(const solve_result& solve, std::size_t most) {
  window_ = solve.window;
  while (!kept_.empty() && (kept_.back().as_of >= solve.as_of || kept_.back().samples >= solve.samples))
    kept_.pop_back();  // The solve is restated, or time has gone back.
  while (!kept_.empty() && solve.samples - kept_.front().samples >= window_) kept_.pop_front();
  const double last = solve.last.value_or(NAN);
  const entry made{solve.as_of,
                   solve.samples,
                   {forecast_of(solve, role::risk, "next"), forecast_of(solve, role::risk, "q01"),
                    forecast_of(solve, role::risk, "q99"), forecast_of(solve, role::forecast, "q01", last),
                    forecast_of(solve, role::forecast, "q99", last)}};
  // A solve with no forecast ends the one before it.
  if (kept_.empty() && std::ranges::all_of(made.columns, [](float each) { return std::isnan(each); })) return;
  is_thinned() ? keep_if_spaced(made, most) : kept_.push_back(made);
  shrink(most);
}

bool forecast_track::is_thinned() const noexcept {
  return !kept_.empty() && last_left_out_ > kept_.front().as_of;
}

void forecast_track::keep_if_spaced(const entry& made, std::size_t most) {
  const std::uint64_t spacing = (window_ + most - 1) / most;
  if (kept_.empty() || made.samples - kept_.back().samples >= spacing) {
    kept_.push_back(made);
  } else {
    last_left_out_ = std::max(last_left_out_, made.as_of);
  }
}

void forecast_track::shrink(std::size_t most) {
  if (kept_.size() <= most) return;
  for (const entry& each : std::exchange(kept_, {})) keep_if_spaced(each, most);
}

void forecast_track::write(json_writer& json) const {
  json.object([&] {
    json.member("thinned", is_thinned());
    json.key("time").array(kept_, [&](const entry& each) { json.value(milliseconds_of(each.as_of)); });
    std::vector<double> numbers(kept_.size());
    for (std::size_t c = 0; c < column_names.size(); ++c) {
      std::ranges::transform(kept_, numbers.begin(), [c](const entry& each) { return double{each.columns[c]}; });
      write_drawn(json.key(column_names[c]), numbers);
    }
  });
}

void forecast_track::pack(std::string& out) const {
  using namespace byte_fields;
  put_text(out, subject_);
  put_number(out, window_);
  put_raw(out, last_left_out_);
  put_number(out, kept_.size());
  for (const entry& each : kept_) {
    put_raw(out, each.as_of);
    put_number(out, each.samples);
    put_raw(out, each.columns);
  }
}

forecast_track forecast_track::unpack(std::string_view& bytes) {
  using namespace byte_fields;
  forecast_track track;
  track.subject_ = take_text(bytes);
  track.window_ = take_number(bytes);
  track.last_left_out_ = take_raw<timestamp>(bytes);
  for (std::uint64_t left = take_number(bytes); left > 0; --left)
    track.kept_.push_back({take_raw<timestamp>(bytes), take_number(bytes), take_raw<decltype(entry::columns)>(bytes)});
  return track;
}

}  // namespace tickfit
