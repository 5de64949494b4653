#include "runner/series_sink.hpp"

namespace tickfit {

series_sink::series_sink(const series_info& series, std::size_t variant, const runner_options& options,
                         const result_consumer& consumer, workspace& space, delivery deliver)
    : options_(&options), consumer_(&consumer), space_(&space),
      solved_{result::kind::solve, series.shared_from_this(), variant}, deliver_(std::move(deliver)) {
  if (options.scores != nullptr) forecaster_ = options.scores->make_forecaster(series);
}

bool series_sink::wants(std::uint64_t /*seq*/) {
  const solve_policy policy = space_->policy;
  if (policy != solve_policy::none && !(policy == solve_policy::newest && space_->superseded)) {
    note_solve();
    return true;
  }
  ++space_->skipped.solves;
  space_->skipped.estimates += solved_.series->fits.size();
  return false;
}

bool series_sink::wants_alerts() {
  if (space_->checks_alerts) note_solve();
  space_->skipped.unchecked += std::uint64_t{!space_->checks_alerts};
  return space_->checks_alerts;
}

void series_sink::note_solve() {
  // For how long a live worker solves before its load is judged again, and the caller's thread before it reads again.
  constexpr std::chrono::milliseconds solving_turn{10};
  if (!options_->wake) return;
  const steady_time now = options_->now();
  space_->turn_ends = space_->turn_ends.value_or(now + solving_turn);
  space_->out_of_time = now > space_->turn_ends;
}

void series_sink::take(const solve_result& solve) {
  solved_.position = space_->position;
  solved_.time = solve.time;
  if (forecaster_) solved_.due_forecasts = forecaster_->see(solve);
  consumer_->prepare(solve, solved_, space_->results.text());
  if (!result_batch::has_only_text(solved_)) {
    add(std::exchange(solved_, begin(result::kind::solve)));
  } else if (deliver_) {
    deliver_at_once(solved_);
  } else {
    space_->results.add_shared(solved_, place_in_batch_);
  }
}

void series_sink::alerted(const alert& change) {
  result made = begin(result::kind::alert);
  made.alert = std::make_shared<const alert_record>(change);
  add(std::move(made));
}

void series_sink::marked(const mark& present) {
  result made = begin(result::kind::mark);
  made.mark = std::make_shared<const mark>(present);
  add(std::move(made));
}

void series_sink::described(const solve_result& series) {
  result made = begin(result::kind::view);
  made.view = std::make_shared<const series_view>(series);
  add(std::move(made));
}

void series_sink::retired(std::string_view /*series*/, std::size_t /*series_index*/) {
  add(begin(result::kind::retirement));
}

result series_sink::begin(result::kind what) const {
  return {what, solved_.series, solved_.variant, space_->position};
}

void series_sink::add(result made) {
  deliver_ ? deliver_at_once(made) : space_->results.add(std::move(made));
}

void series_sink::deliver_at_once(const result& made) {
  deliver_(made, space_->results.text());
  space_->results.text().clear();
}

}  // namespace tickfit
