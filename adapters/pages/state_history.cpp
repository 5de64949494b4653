#include "adapters/pages/state_history.hpp"

#include "adapters/pages/drawn_numbers.hpp"
#include "adapters/pages/history_fields.hpp"

#include <algorithm>

namespace tickfit {
namespace {

/// Less those that tell of the run, and not of the series.
std::uint64_t lasting_flags(flag_set flags) {
  std::uint64_t bits = 0;
  flags.for_each([&bits](flag raised) {
    if (raised != flag::closing && raised != flag::restored) bits |= std::uint64_t{1} << static_cast<unsigned>(raised);
  });
  return bits;
}

}  // namespace

std::string_view state_history::change::state() const noexcept {
  return verdict != verdict::none ? name(verdict) : name(status);
}

void state_history::add(timestamp as_of, const outcome& solved, bool after_missed, std::size_t most) {
  while (!kept_.empty() && kept_.back().as_of > as_of) kept_.pop_back();  // Their times were wrong.
  change next{as_of, lasting_flags(solved.flags), solved.status, solved.verdict, true, after_missed};
  if (kept_.empty()) {
    whole_from_ = as_of;
  } else {
    const change& before = kept_.back();
    next.of_state = next.state() != before.state();
    if (!next.of_state && next.flags == before.flags) return;
    state_changes_ += std::uint64_t{next.of_state};
    flag_changes_ += static_cast<std::uint64_t>(std::popcount(next.flags ^ before.flags));
  }
  kept_.push_back(next);
  if (kept_.size() > most) shrink(most);
}

void state_history::shrink(std::size_t most) {
  constexpr std::size_t fewest = 8;
  while (kept_.size() > std::max(most, fewest)) drop_some(kept_.size() / fewest);
  kept_.shrink_to_fit();
}

void state_history::drop_some(std::size_t count) {
  const auto of_flags = static_cast<std::size_t>(std::ranges::count(kept_, false, &change::of_state));
  const bool spares_states = of_flags > 2 * count;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    if (count == 0 || (spares_states && kept_[i].of_state)) {
      kept_[kept++] = kept_[i];
      continue;
    }
    --count;
    whole_from_ = std::max(whole_from_, kept_[i + 1].as_of);
  }
  kept_.resize(kept);
}

void state_history::write(json_writer& json, const std::function<std::size_t(timestamp)>& place_of) const {
  json.key("states").array(kept_, [&](const change& each) {
    json.object([&] {
      json.member("at", place_of(each.as_of));
      json.member("time", milliseconds_of(each.as_of));
      json.member("state", each.state());
      json.key("flags").array([&] {
        for (std::size_t i = 0; i < flag_count; ++i) {
          if (((each.flags >> i) & 1U) != 0) json.value(name(static_cast<flag>(i)));
        }
      });
      if (each.after_missed) json.member("after_missed", true);
    });
  });
  json.key("changes").object([&] {
    json.member("of_state", state_changes_);
    json.member("of_flags", flag_changes_);
    json.member("whole_from", milliseconds_of(whole_from_));
  });
}

void state_history::pack(std::string& out) const {
  using namespace byte_fields;
  put_text(out, fit_);
  put_raw(out, whole_from_);
  for (const std::uint64_t number : {state_changes_, flag_changes_, std::uint64_t{kept_.size()}})
    put_number(out, number);
  for (const change& each : kept_) {
    put_raw(out, each.as_of);
    put_number(out, each.flags);
    put_enum(out, each.status);
    put_enum(out, each.verdict);
    put_number(out, std::uint64_t{each.of_state});
    put_number(out, std::uint64_t{each.after_missed});
  }
}

state_history state_history::unpack(std::string_view& bytes) {
  using namespace byte_fields;
  state_history history(take_text(bytes));
  history.whole_from_ = take_raw<timestamp>(bytes);
  history.state_changes_ = take_number(bytes);
  history.flag_changes_ = take_number(bytes);
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    history.kept_.push_back({take_raw<timestamp>(bytes), take_number(bytes), take_enum(bytes, last_status),
                             take_enum(bytes, last_verdict), take_number(bytes) != 0, take_number(bytes) != 0});
  }
  return history;
}

}  // namespace tickfit
