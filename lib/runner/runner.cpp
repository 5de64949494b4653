#include "tickfit/runner/runner.hpp"

#include "runner/result_order.hpp"
#include "runner/series_sink.hpp"

#include <algorithm>

namespace tickfit {
namespace {

/// More workers than threads let the pool even out unequal series. Live, that would only add wake-ups.
constexpr std::size_t workers_per_thread = 3;
/// A replay's job takes its series in turn, and this many stay in the cache. More series bring more workers, up to a
/// limit.
constexpr std::size_t series_per_worker = 8;
constexpr std::size_t most_replay_workers = 64;
constexpr std::size_t replay_batch_bytes = std::size_t{512} << 10U;
constexpr std::size_t live_batch_bytes = std::size_t{256} << 10U;
/// Past this many bytes of results that wait for their turn, only the worker whose turn it is goes on.
constexpr std::size_t most_held_bytes = std::size_t{32} << 20U;
/// In a sweep a variant keeps its series in the cache for a whole round.
constexpr std::size_t events_per_sweep_round = 8;
/// The worker of series that another process works on.
constexpr std::uint32_t elsewhere = series_scheduler::at_once - 1;
/// The worker of live series on the caller's thread.
constexpr std::uint32_t with_caller = series_scheduler::at_once - 2;

/// The events that are applied together.
struct input_round {
  void read(event_source& source) {
    count = 0;
    while (count < events.size() && source.read(events[count])) ++count;
    is_last = count < events.size();
    progress = is_last ? 1.0 : source.progress();
    if (!is_last) return;
    events[count] = {event::kind::end};
    ++count;
  }

  std::vector<event> events;
  std::size_t count = 0;
  bool is_last = false;
  std::optional<double> progress = {};
};

}  // namespace

struct runner::workers {
  workers() = default;
  workers(const workers&) = delete;
  workers& operator=(const workers&) = delete;
  ~workers() { signal.stopping.store(true, std::memory_order_relaxed); }

  job_signal signal;
  std::optional<thread_pool> slow_pool;
  worker here{nullptr, signal, live_batch_bytes, false};  // of the series on the caller's thread
  workspace& own = here.space;
  std::vector<std::unique_ptr<worker>> all;  // the ordinary ones, then the slow
  std::size_t ordinary = 0;
  std::size_t ordinary_series = 0;
  std::size_t slow_series = 0;
  result_order order;
};

/// Deals one engine's series out to the workers.
class runner::variant_scheduler final : public series_scheduler {
public:
  variant_scheduler(runner& owner, std::size_t variant)
      : owner_(&owner), workers_(owner.workers_.get()), variant_(variant) {}

  [[nodiscard]] placement place(const series_info& made) override {
    const std::uint32_t chosen = choose_worker(made);
    workspace& space = chosen < workers_->all.size() ? workers_->all[chosen]->space : workers_->own;
    series_sink::delivery deliver;
    if (&space == &workers_->own && !owner_->options_.wake)
      deliver = [owner = owner_](const result& each, std::string_view text) { owner->deliver(each, text); };
    return {chosen, std::make_unique<series_sink>(made, variant_, owner_->options_, *owner_->consumer_, space,
                                                  std::move(deliver))};
  }

  void post(std::uint32_t to, const series_task& task) override {
    ++owner_->position_;
    if (to == with_caller) {
      run_or_queue(task);
    } else if (to < workers_->all.size()) [[likely]] {
      queue(*workers_->all[to], task);
    } else if (to == elsewhere) {
      task.abandon();
    } else {
      workers_->own.position = owner_->position_;
      task.run();
    }
  }

  [[nodiscard]] series_task* post_open(std::uint32_t to, const series_task& task) override {
    // A live queue is measured in ticks, and processes that share a run must agree on the positions.
    if (owner_->options_.wake || owner_->options_.shares > 1) return series_scheduler::post_open(to, task);
    ++owner_->position_;
    ++owner_->queued_;
    return &workers_->all[to]->post(task, owner_->position_);
  }

  void finish_posted() override { owner_->drain(); }

private:
  /// Which solves can be shed shows only in a queue.
  void run_or_queue(const series_task& task) {
    worker& here = workers_->here;
    if (here.queued() == 0 && !here.space.out_of_time && owner_->policy_ != solve_policy::newest) [[likely]] {
      task.run();
    } else {
      queue(here, task);
    }
  }

  void queue(worker& to, const series_task& task) {
    const std::size_t before = to.queued();
    const bool may_drop = to.slow && owner_->policy_ != solve_policy::lossless;
    if (may_drop) {
      to.post_or_drop(task, owner_->position_);
    } else {
      to.post(task, owner_->position_);
    }
    owner_->queued_ += to.queued() - before;
  }

  [[nodiscard]] std::uint32_t choose_worker(const series_info& made) {
    const runner_options& options = owner_->options_;
    if (made.origin % options.shares != options.share) return elsewhere;
    if (options.wake && std::ranges::any_of(made.fits, &fit_declaration::slow)) return slow_worker();
    if (workers_->ordinary == 0 && options.wake) return with_caller;
    if (workers_->ordinary == 0) return options.shares > 1 ? 0 : at_once;  // Only posted tasks get a position.
    ++workers_->ordinary_series;
    const std::size_t first = options.wake ? 0 : first_of_crew();
    return static_cast<std::uint32_t>(first + workers_->ordinary_series % workers_->ordinary);
  }

  /// A replay deals its series to one crew of `ordinary` workers until that is full, and then to the next.
  [[nodiscard]] std::size_t first_of_crew() {
    const std::size_t crew_size = workers_->ordinary;
    const std::size_t most_crews = std::max<std::size_t>(1, most_replay_workers / crew_size);
    const std::size_t crew = (workers_->ordinary_series - 1) / (crew_size * series_per_worker) % most_crews;
    while (workers_->all.size() < (crew + 1) * crew_size)
      workers_->all.push_back(
          std::make_unique<worker>(owner_->options_.pool, workers_->signal, replay_batch_bytes, false));
    return crew * crew_size;
  }

  /// Each hands over every result at once, since the next solve may take long.
  [[nodiscard]] std::uint32_t slow_worker() {
    const std::size_t threads = std::max<std::size_t>(1, workers_->ordinary);
    if (!workers_->slow_pool) workers_->slow_pool.emplace(threads, thread_pool::priority::low);
    const std::size_t chosen = workers_->ordinary + workers_->slow_series % threads;
    ++workers_->slow_series;
    if (chosen == workers_->all.size())
      workers_->all.push_back(std::make_unique<worker>(&*workers_->slow_pool, workers_->signal, 1, true));
    return static_cast<std::uint32_t>(chosen);
  }

  runner* owner_;
  workers* workers_;
  std::size_t variant_;
};

runner::runner(std::span<const engine_settings> variants, result_consumer& consumer, runner_options options)
    : consumer_(&consumer), options_(std::move(options)), workers_(std::make_unique<workers>()) {
  workers_->signal.wake = options_.wake;
  workers_->signal.now = options_.now;
  if (options_.pool != nullptr) workers_->ordinary = options_.pool->size() * (options_.wake ? 1 : workers_per_thread);
  const std::size_t batch_bytes = options_.wake ? live_batch_bytes : replay_batch_bytes;
  while (workers_->all.size() < workers_->ordinary)
    workers_->all.push_back(std::make_unique<worker>(options_.pool, workers_->signal, batch_bytes, false));
  engines_.reserve(variants.size());
  for (const engine_settings& settings : variants) {
    schedulers_.push_back(std::make_unique<variant_scheduler>(*this, schedulers_.size()));
    engines_.emplace_back(settings, *schedulers_.back());
  }
}

runner::~runner() = default;

void runner::run(event_source& source) {
  input_round current{std::vector<event>(engines_.size() > 1 ? events_per_sweep_round : 1)};
  input_round next = current;
  current.read(source);
  while (!current.is_last) {
    early_job reading(options_.pool, [&] { next.read(source); });
    apply_round(current.events, current.progress);
    try {
      reading.finish();
    } catch (...) {
      drain();  // What came before a fault in the input is written, whatever the threads.
      throw;
    }
    std::swap(current, next);
  }
  apply_round(std::span{current.events}.first(current.count), current.progress);
  drain();
}

void runner::apply_round(std::span<const event> events, std::optional<double> progress) {
  // Enough for each thread to have a variant's round, or some series of a file that is grouped by symbol.
  constexpr std::size_t queued_per_thread = std::size_t{1} << 17U;
  constexpr std::size_t most_threads_fed = 16;
  const std::size_t threads = options_.pool != nullptr ? std::min(options_.pool->size(), most_threads_fed) : 0;
  for (engine& variant : engines_) {
    for (const event& each : events) variant.apply(each);
    if (&variant == &engines_.back()) round_ends_.push_back({position_, progress, first_engine().counts().ticks});
    wait_until_queued(threads * queued_per_thread);
  }
}

void runner::drain() {
  wait_until_queued(0);
}

void runner::drain_until(steady_time deadline) {
  wait_until_queued(0, deadline);
}

void runner::wait_until_queued(std::size_t most, steady_time deadline) {
  for (collect(); queued_ > most && options_.now() < deadline; collect()) wait_for_a_job();
}

void runner::drain_all_but_slow() {
  const auto is_busy = [](const auto& each) { return !each->slow && each->queued() > 0; };
  for (collect(); workers_->here.queued() > 0 || std::ranges::any_of(workers_->all, is_busy); collect())
    wait_for_a_job();
}

void runner::wait_for_a_job() {
  constexpr std::chrono::milliseconds longest_wait{100};
  if (workers_->here.queued() == 0) {
    std::unique_lock lock(workers_->signal.mutex);
    workers_->signal.ended.wait_for(lock, longest_wait,
                                    [this] { return std::ranges::any_of(workers_->all, &worker::job_ended); });
  }
  consumer_->while_waiting();
}

void runner::set_muted(bool muted) noexcept {
  muted_ = muted;
  muted_until_ = position_;
}

void runner::collect(bool start_slow) {
  std::size_t held_bytes = 0;
  std::uint64_t turn = worker::no_position;
  for (const auto& each : workers_->all) {
    const std::size_t done = each->finish();
    queued_ -= done;
    start_slow = start_slow || (each->slow && done > 0);
    for (const result_batch& batch : each->finished) held_bytes += batch.bytes();
    turn = std::min(turn, each->next_position());
  }
  // The threads go on while this one delivers.
  for (const auto& each : workers_->all) {
    const bool worth_waking = !each->slow || start_slow || each->queued() >= worker::block_tasks;
    if (worth_waking && (options_.wake || held_bytes < most_held_bytes || each->next_position() == turn))
      each->start(policy_);
  }
  options_.wake ? deliver_live(start_slow) : deliver_in_order(turn);
}

void runner::deliver_live(bool start_slow) {
  worker& here = workers_->here;
  // While the caller is behind with its input, reading that comes first.
  const std::size_t waiting = here.queued();
  if (waiting > 0 && (start_slow || policy_ != solve_policy::newest || waiting >= worker::most_queued / 2)) {
    here.run_here(policy_);
    queued_ -= waiting - here.queued();
    here.space.policy = policy_;
    here.space.superseded = false;
    here.space.checks_alerts = true;
    if (here.queued() > 0) options_.wake();
  }
  here.space.turn_ends.reset();
  here.space.out_of_time = false;
  const auto deliver_all = [this](result_batch& batch, bool is_slow) {
    for (std::size_t place = 0; place < batch.size(); ++place) {
      if (!muted_ && !(is_slow && batch.position_of(place) <= muted_until_))
        deliver(batch.result_at(place), batch.text_at(place));
    }
  };
  deliver_all(workers_->own.results, false);
  workers_->own.results.clear();
  for (const auto& each : workers_->all) {
    for (; !each->finished.empty(); each->drop_finished_batch()) deliver_all(each->finished.front(), each->slow);
    if (each->failure) std::rethrow_exception(each->failure);
  }
}

/// Delivers the results of all tasks before `turn`, the first that is not done.
void runner::deliver_in_order(std::uint64_t turn) {
  for (const auto& each : workers_->all) workers_->order.take(each->finished, turn);
  const std::span ready = workers_->order.sorted();
  for (std::size_t next = 0; next < ready.size(); ++next) {
    constexpr std::size_t ahead = 12;  // Other cores wrote the texts, and too many take turns to be foreseen.
    const result_order::ready_result& later = ready[std::min(next + ahead, ready.size() - 1)];
    later.batch->prefetch(later.place);
    const auto [batch, place] = ready[next];
    end_rounds_before(batch->position_of(place));
    deliver(batch->result_at(place), batch->text_at(place));
  }
  end_rounds_before(turn);
  for (const auto& each : workers_->all) {
    while (!each->finished.empty() && each->finished.front().delivered == each->finished.front().size())
      each->drop_finished_batch();
    if (each->failure && each->next_position() == turn) std::rethrow_exception(each->failure);
  }
}

void runner::end_rounds_before(std::uint64_t position) {
  for (; !round_ends_.empty() && round_ends_.front().position < position; round_ends_.pop_front()) {
    if (options_.scores != nullptr) options_.scores->align();
    consumer_->end_round(round_ends_.front().progress, round_ends_.front().ticks);
  }
}

void runner::deliver(const result& made, std::string_view text) {
  if (made.due_forecasts) options_.scores->take(made.variant, made.series->name, made.time, *made.due_forecasts);
  consumer_->take(made, text);
}

void runner::set_policy(solve_policy policy) noexcept {
  policy_ = policy;
  workers_->own.policy = policy;
}

bool runner::has_results() const noexcept {
  return !workers_->own.results.empty();
}

bool runner::full() const noexcept {
  if (queued_ == 0) return false;
  const bool is_lossless = policy_ == solve_policy::lossless;
  // With nothing to shed, the caller gains nothing by reading ahead of its own series.
  if (workers_->here.queued() >= (is_lossless ? 1 : worker::most_queued)) return true;
  const auto is_full = [=](const auto& each) {
    return each->queued() >= worker::most_queued && (!each->slow || is_lossless);
  };
  return queued_ >= worker::most_queued && std::ranges::any_of(workers_->all, is_full);
}

work_delay runner::delay() const {
  const steady_time now = options_.now();
  work_delay longest{workers_->here.delay(now)};
  for (const auto& each : workers_->all) {
    duration& of_its_kind = each->slow ? longest.slow : longest.ordinary;
    of_its_kind = std::max(of_its_kind, each->delay(now));
  }
  return longest;
}

skipped_work runner::skipped() const noexcept {
  skipped_work total = workers_->own.skipped;
  for (const auto& each : workers_->all) {
    total.solves += each->skipped.solves;
    total.estimates += each->skipped.estimates;
    total.unchecked += each->skipped.unchecked;
    total.ticks += each->dropped;
  }
  return total;
}

}  // namespace tickfit
