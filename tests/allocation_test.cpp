#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

#include <cstdlib>
#include <new>

namespace {

std::size_t allocated_bytes = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  allocated_bytes += size;
  if (void* const memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace tickfit::testing {
namespace {

class counter final : public estimate_sink, private curve_sink {
public:
  void take(const solve_result& solve) override {
    for (const estimate& each : solve.estimates) {
      answers += int{each.status == status::ok};
      each.write_curves(*this);
    }
  }

  int answers = 0;

private:
  void begin_curve(std::string_view /*name*/) override {}
  void column(std::string_view /*name*/, std::span<const double> /*values*/) override {}
};

TEST_CASE("a default series needs at most 128 KiB, and allocates nothing once it is made") {
  std::vector<tick> ticks = ticks_of(ou_samples(40'000, 0, 1, {0.5, 0.01, 100, 0.25}), 0.7);
  for (tick& each : std::span{ticks}.subspan(20'000)) {  // a break, and a jump that moves every grid
    each.time += std::chrono::hours{1};
    each.price = 30 * each.price + 1e5;
  }
  counter sink;
  engine estimator({}, sink);

  const std::size_t before = allocated_bytes;
  estimator.symbol("A");
  const std::size_t made = allocated_bytes;
  estimator.push(ticks);
  estimator.finish();
  const std::size_t after = allocated_bytes;

  MESSAGE("a default series takes ", made - before, " bytes");
  CHECK(made - before > 3600 * sizeof(double));
  CHECK(made - before <= 128 * 1024);
  CHECK(after == made);
  CHECK(sink.answers > 2500);
}

TEST_CASE("nor does any other fit, on a symbol, a group or a hedged spread") {
  engine_settings settings;
  settings.defaults.fits = {"cir", "pearson", "invariant", "transition", "hurst", "fou", "memory"};
  settings.defaults.options["transition.method"] = "paper";
  settings.composites = {{"group", {"A", "B"}, settings.defaults},
                         {"hedged", {"A", "B"}, settings.defaults, composite::hedged_spread}};
  settings.composites[0].settings.fits = {"linear", "invariant"};
  std::vector<tick> ticks = ticks_of(ou_samples(20'000, 0.05, 1), 0.5);
  for (std::size_t i = 0; i < ticks.size(); ++i)
    ticks[i] = {ticks[i].time, 100 + ticks[i].price * (i > 10'000 ? 3 : 1), static_cast<symbol_id>(i % 2)};
  counter sink;
  engine estimator(settings, sink);

  const std::size_t made = allocated_bytes;
  estimator.push(ticks);
  const std::size_t after = allocated_bytes;
  CHECK(after == made);
  CHECK(sink.answers > 2500);
}

}  // namespace
}  // namespace tickfit::testing
