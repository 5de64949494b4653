// Drives the live service through random schedules. TICKFIT_SCHEDULES=FIRST:COUNT chooses their seeds.
#include "adapters/journal/journal_events.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/text/errors.hpp"
#include "tests/support/live_rig.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>
#include <random>
#include <unistd.h>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

/// Messages by series, in order.
using messages_by_series = std::map<std::string, std::vector<std::string>>;

void file_by_series(messages_by_series& filed, const std::string& message) {
  const std::size_t space = message.find(' ');
  const std::size_t name = message.rfind('.', space) + 1;
  filed[message.substr(name, space - name)].push_back(message);
}

/// What a replay of a journal gives, for each daemon that wrote in it.
class replayed_lives final : public estimate_sink {
public:
  explicit replayed_lives(const std::filesystem::path& folder) {
    engine estimator({}, *this);
    journal_events events(journal_events::mode::daemon, {folder, {}, journal_end});
    for (event next; events.read(next); estimator.apply(next)) {
      if (next.what == event::kind::restored) lives.emplace_back();
    }
  }

  void take(const solve_result& solve) override {
    for (const estimate& each : solve.estimates) {
      std::string message;
      append_estimate_topic(message, each.fit->name, solve.series);
      keep(message, [&](json_writer& json) { write_estimate(json, solve, each, false); });
    }
  }
  void alerted(const alert& change) override {
    std::string message;
    append_alert_topic(message, change);
    keep(message, [&](json_writer& json) { write_alert(json, change); });
  }

  std::vector<messages_by_series> lives;

private:
  template <class Members> void keep(std::string& message, Members members) {
    json_writer json(message);
    json.object([&] { members(json); });
    if (!lives.empty()) file_by_series(lives.back(), message);
  }
};

struct simulated_life {
  messages_by_series published;
  std::vector<std::string> snapshots;  ///< of what it restated before its reader came
  bool sheds = false;
  bool loses_last_blocks = false;
};

constexpr std::string_view hedged_spread =
    "[spreads.S]\nlegs = ['A', 'B']\nweights = 'estimated'\nhedge_window = 250\n";
constexpr auto simulated_configs = std::to_array<std::string_view>({
    "fit = 'ou,volatility'\nwindow = 250\n",
    "fit = 'ou,volatility'\nwindow = 250\nalert = 'far: ou.z > 1'\n",
    "fit = 'transition,ou'\nwindow = 400\nmark = '3s'\n",
    "fit = 'ou'\nwindow = 250\nsymbols = ['a*']\n",
    "fit = 'ou'\nwindow = 250\nstep = '2s'\n",
    "fit = 'ou,density'\nwindow = 300\nstep = 'tick'\ntransform = 'log'\n",
});

class schedule {
public:
  explicit schedule(std::uint64_t seed)
      : random_(seed), folder_(std::filesystem::temp_directory_path() / fmt::format("tickfit-{}-{}", getpid(), seed)),
        threads_(seed % 4 == 0 ? 2 : 1), prices_({.kappa = 0.05, .mean = 100}, 1, seed) {
    start();
    send(300);
    rig_->pass(200ms);
    await([&] { return rig_->service.status().journal.bytes > 1000; });
  }
  ~schedule() {
    rig_.reset();
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  schedule(const schedule&) = delete;
  schedule& operator=(const schedule&) = delete;

  void take_step() {
    switch (draw(12)) {
    case 0: restart(true); break;
    case 1: restart(false); break;
    case 2: reload(); break;
    case 3: send_bad_times(); break;
    case 4: clock_.wall_at_start += (draw(2) == 0 ? 1 : -1) * 1h; break;
    case 5: stall(); break;
    case 6: disk_fails_ = !disk_fails_ && draw(2) == 0; break;
    case 7: send_with_slow_solves(); break;
    case 8: await_checkpoint(); break;
    default: send(1 + draw(120));
    }
    rig_->pass(draw(2) * 100ms);
  }

  void check() {
    end_life(false);
    const replayed_lives replay(folder_);
    REQUIRE(replay.lives.size() == lives_.size());
    for (std::size_t life = 0; life < lives_.size(); ++life) {
      CAPTURE(life);
      check_life(lives_[life], replay.lives[life]);
    }
  }

private:
  int draw(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  [[nodiscard]] std::string config() const {
    return fmt::format(
        "journal = '{}'\ncheckpoint_every = '200ms'\nretire_after = '7s'\nevery = 10\nthreads = {}\n{}{}",
        folder_.string(), threads_, config_, has_spread_ ? hedged_spread : "");
  }

  template <class Condition> void await(Condition holds) {
    const auto deadline = std::chrono::steady_clock::now() + 100s;
    for (rig_->turn(); !holds(); rig_->turn()) {
      REQUIRE(std::chrono::steady_clock::now() < deadline);
      std::this_thread::sleep_for(100us);
    }
  }

  void start() {
    const auto disk = [this](int file, std::string_view bytes, std::uint64_t offset) -> std::int64_t {
      // A warm-up that was not written would leave nothing to compare.
      const std::optional<block_header> block = read_header(bytes);
      const bool is_live = block && block->phase == block_phase::live && block->what != block_kind::resume;
      errno = EIO;
      return disk_fails_ && is_live ? -1 : segment_writer::write_to_disk(file, bytes, offset);
    };
    disk_fails_ = false;
    rig_ = std::make_unique<live_rig>(config(), clock_, disk);
    lives_.emplace_back();
    rig_->settle();
  }

  void end_life(bool killed) {
    killed = killed || disk_fails_;  // A stop would wait a second for its checkpoint.
    rig_->settle();
    simulated_life& life = lives_.back();
    life.loses_last_blocks = killed;
    if (!killed) rig_->service.stop();
    life.sheds = rig_->service.status().service.shed > 0;
    read_messages();
    rig_.reset();
  }

  void restart(bool killed) {
    end_life(killed);
    const std::vector<std::filesystem::path> checkpoints = list_checkpoints(folder_);
    const int mishap = draw(8);
    if (!checkpoints.empty() && mishap == 0) cut_short(checkpoints.front());
    if (!checkpoints.empty() && mishap == 1) pass_off_as_another_build(checkpoints.front());
    if (mishap == 2) choose_config();
    if (mishap == 3) second_ += 20;  // Ticks are missed.
    start();
  }

  void cut_short(const std::filesystem::path& checkpoint) {
    std::filesystem::resize_file(checkpoint, random_() % (std::filesystem::file_size(checkpoint) + 1) * 99 / 100);
  }

  void pass_off_as_another_build(const std::filesystem::path& checkpoint) try {
    checkpoint_reader reader(checkpoint);
    checkpoint_head head = reader.head();
    ++head.build;
    checkpoint_writer writer(folder_, head);
    while (const std::optional<checkpoint_entry> entry = reader.next())
      writer.add(entry->series, entry->shelved ? &*entry->shelved : nullptr);
    writer.finish(reader.end_serial());
  } catch (const data_error& cut_before) {
    INFO(cut_before.what());
  }

  void choose_config() {
    config_ = simulated_configs[static_cast<std::size_t>(draw(simulated_configs.size()))];
    has_spread_ = draw(3) > 0;
  }

  void reload() {
    choose_config();
    const std::uint64_t before = rig_->service.status().service.reloads;
    rig_->service.reload([this] { return live_rig::config_of(config()); });
    REQUIRE(rig_->service.status().service.reloads == before + 1);
  }

  void send_at(std::int64_t second) {
    const double price = prices_.next();
    const auto tick_of = [&](std::string_view symbol, double value) {
      rig_->send(
          fmt::format(R"(tick.{} {{"time":{},"price":{},"seq":{}}})", symbol, first_second + second, value, second));
    };
    tick_of("A", price);
    tick_of("B", 2 * price + draw(100) / 100.0);
    if (second / 200 % 2 == 0 && draw(3) == 0) tick_of("C", price);
  }

  void send(int seconds) {
    for (const std::int64_t end = second_ + seconds; second_ < end; ++second_) send_at(second_);
    rig_->settle();
  }

  void send_bad_times() {
    const std::int64_t shift = draw(2) == 0 ? -draw(200) : draw(100'000);
    for (int left = 1 + draw(3); left > 0; --left) send_at(second_ + shift + left);
    send(5);
  }

  void send_with_slow_solves() {
    clock_.cost_of_reading = threads_ == 1 ? 20ms : 0ms;
    send(100);
    clock_.cost_of_reading = {};
  }

  /// For 14 seconds the feed is silent, or repeats old ticks, or goes on. Unless estimates come, health must fail.
  void stall() {
    const int kind = draw(3);
    read_messages();
    std::size_t estimates = 0;
    bool has_failed = false;
    for (int second = 0; second < 14; ++second) {
      if (kind == 1) send_at(200);  // C has no ticks then, so none can be its first.
      if (kind == 2) send(10);
      rig_->pass(1s);
      estimates += read_messages();
      has_failed = has_failed || !rig_->faults().empty();
    }
    if (estimates == 0) CHECK_MESSAGE(has_failed, kind, " ", config(), status_message(rig_->service.status()));
  }

  void await_checkpoint() {
    if (disk_fails_) return;
    send(1);
    if (rig_->service.status().series == 0) return;  // There may be nothing to save.
    const checkpoint_status before = rig_->service.status().checkpoints;
    await([&] {
      rig_->pass(100ms);
      const checkpoint_status now = rig_->service.status().checkpoints;
      return now.written > before.written || (now.written > 0 && rig_->service.status().uptime_seconds > 3);
    });
    CHECK(rig_->service.status().checkpoints.failed == 0);
  }

  /// Returns how many new estimates it found.
  std::size_t read_messages() {
    constexpr std::string_view snapshot_mark = R"(,"snapshot":true)";
    std::size_t estimates = 0;
    for (std::string& message : live_rig::read(rig_->reader)) {
      const bool by_the_wall = message.starts_with("alert.stale") || message.starts_with("alert.feed");
      if (by_the_wall || !(message.starts_with("est.") || message.starts_with("alert."))) continue;
      if (const std::size_t mark = message.find(snapshot_mark); mark != std::string::npos) {
        lives_.back().snapshots.push_back(message.erase(mark, snapshot_mark.size()));
      } else {
        estimates += std::size_t{message.starts_with("est.")};
        file_by_series(lives_.back().published, message);
      }
    }
    return estimates;
  }

  static void check_life(const simulated_life& life, messages_by_series replayed) {
    messages_by_series snapshots;
    for (const std::string& each : life.snapshots) file_by_series(snapshots, each);
    for (const auto& [series, messages] : snapshots) {
      for (const std::string& each : messages) CHECK_MESSAGE(std::ranges::count(replayed[series], each) > 0, each);
    }
    for (const auto& [series, messages] : life.published) check_series(life, messages, replayed[series]);
    for (const auto& [series, messages] : replayed) {
      if (!life.published.contains(series)) check_series(life, {}, messages);
    }
  }

  static void check_series(const simulated_life& life, std::span<const std::string> published,
                           std::span<const std::string> replayed) {
    std::size_t matched = 0;
    for (const std::string& each : replayed) {
      const bool was_published = matched < published.size() && published[matched] == each;
      const bool came_before_the_reader =
          each.find("restored") != std::string::npos && (matched == 0 || std::ranges::count(life.snapshots, each) > 0);
      const bool may_have_been_shed = life.sheds && each.starts_with("est.");
      const std::string instead = matched < published.size() ? published[matched] : "nothing";
      REQUIRE_MESSAGE((was_published || came_before_the_reader || may_have_been_shed), each, "\n", instead);
      matched += std::size_t{was_published};
    }
    if (!life.loses_last_blocks) CHECK(matched == published.size());
  }

  static constexpr std::int64_t first_second = 1'767'000'000;

  std::mt19937_64 random_;
  std::filesystem::path folder_;
  int threads_;
  ou_path prices_;
  std::string_view config_ = simulated_configs.front();
  bool has_spread_ = true;
  std::int64_t second_ = 1;
  std::atomic<bool> disk_fails_ = false;
  simulated_clock clock_;
  std::unique_ptr<live_rig> rig_;
  std::vector<simulated_life> lives_;
};

TEST_CASE("through kills, reloads, bad clocks, stalls and failing writes, a replay gives what was published") {
  constexpr int steps = 16;
  std::uint64_t first = 0;
  std::uint64_t count = 30;
  if (const char* const chosen = secure_getenv("TICKFIT_SCHEDULES")) {
    char* rest = nullptr;
    first = std::strtoull(chosen, &rest, 10);
    count = *rest == ':' ? std::strtoull(rest + 1, nullptr, 10) : 1;
  }
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    schedule run(seed);
    for (int step = 0; step < steps; ++step) run.take_step();
    run.check();
  }
}

}  // namespace
}  // namespace tickfit::testing
