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

}  // namespace tickfit::testing
