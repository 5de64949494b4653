#include "tests/support/paths.hpp"
#include "tickfit/diffusion/cir.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/window/windowed.hpp"

namespace tickfit::testing {

TEST_CASE("estimators that share a pool keep one ladder, and answer as they do alone") {
  const window_options options{.window = 1000, .bars = true};
  sample_ring ring(options.window);
  accumulator_pool pool;
  ou_estimator ou(options, &pool);
  cir_estimator cir(options, &pool);
  windowed<ou_estimator> ou_alone(options);
  windowed<cir_estimator> cir_alone(options);
  ou_path path({.kappa = 0.05}, 1, 1);
  for (std::size_t i = 0; i < 3000; ++i) {
    const double value = path.next();
    ring.push({&value, 1});
    pool.advance(ring);
    ou.advance(ring);
    cir.advance(ring);
    ou_alone.push(value);
    cir_alone.push(value);
  }
  CHECK(ou.tables(ring).data() == pool.get<lag_ladder>(options).tables(ring).data());
  CHECK(value_of(ou.solve(ring).kappa) == value_of(ou_alone.solve().kappa));
  CHECK(value_of(cir.solve(ring).sigma) == value_of(cir_alone.solve().sigma));
}

TEST_CASE("a lag table that lay unread has the cells of one that was read at every sample") {
  for (const double kappa : {0.0, 0.05}) {
    const std::vector<double> samples = ou_samples(6000, kappa, 2, {.price_step = 0.5});
    windowed<ou_estimator> busy({.window = 700});
    windowed<ou_estimator> idle({.window = 700});
    std::size_t pause = 1;
    for (std::size_t i = 0, next_read = 500; i < samples.size(); ++i) {
      const sample_marks marks{.after_break = i % 333 == 0};
      busy.push(samples[i], marks);
      idle.push(samples[i], marks);
      const auto wanted = busy.estimator().tables(busy.ring());
      if (i < next_read) continue;
      pause = pause * 3 % 1021;
      next_read += pause;
      const auto tables = idle.estimator().tables(idle.ring());
      REQUIRE(tables.size() == 3);
      for (std::size_t rung = 0; rung < tables.size(); ++rung) {
        REQUIRE(tables[rung].cells() == wanted[rung].cells());
        REQUIRE(tables[rung].zero_share() == wanted[rung].zero_share());
        REQUIRE(tables[rung].row_mean(8, 1) == wanted[rung].row_mean(8, 1));
      }
    }
  }
}

}  // namespace tickfit::testing
