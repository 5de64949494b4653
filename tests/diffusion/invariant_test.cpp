#include "tests/support/streaming.hpp"
#include "tickfit/diffusion/invariant.hpp"
#include "tickfit/diffusion/invariant_models.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <numbers>

namespace tickfit::testing {
namespace {

constexpr market_noise outliers{.bad_print_share = 0.025, .bad_print_size = 10};  // of each of two coordinates

std::vector<score> example_1(bool smooth_model, const market_noise& noise = {}) {
  std::vector<score> scores{{1}, {2}};
  const invariant_options options{make_ou_model(2, {.sigma = 1, .mean = 0}), smooth_model};
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const linear_path path(std::array{0.0, 0.0}, std::array{-1.0, 0.0, 0.0, -2.0}, 1, 1, seed);
    const auto estimate = streamed<invariant_estimator>(path, {.window = 1000, .dimension = 2}, noise, options);
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k].add(estimate.values[2 + k]);
  }
  return scores;
}

std::vector<score> example_2(const market_noise& noise = {}) {
  std::vector<score> scores{{4}, {1}, {-2}, {1}, {-3}};
  const invariant_options options{make_linear_model({.sigma = std::numbers::sqrt2})};
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const linear_path path(std::array{4.0, 1.0}, std::array{-2.0, 1.0, 1.0, -3.0}, std::numbers::sqrt2, 1, seed);
    const auto estimate = streamed<invariant_estimator>(path, {.window = 500, .dimension = 2}, noise, options);
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k].add(estimate.values[5 + k]);
  }
  return scores;
}

/// `reference` is an independent implementation's mean and standard deviation of each estimate.
void check_means(const std::vector<score>& scores, const std::vector<std::pair<double, double>>& reference) {
  for (std::size_t k = 0; k < scores.size(); ++k) {
    CAPTURE(k);
    CHECK(std::abs(scores[k].mean() - reference[k].first) < 3 * reference[k].second / std::sqrt(scores[k].runs));
  }
}

void check_coverage_and_robustness(const std::vector<score>& clean, const std::vector<score>& spoiled) {
  for (std::size_t k = 0; k < clean.size(); ++k) {
    CHECK((clean[k].coverage() >= 0.90 && clean[k].coverage() <= 0.98));
    CHECK(spoiled[k].mean() == near(clean[k].mean(), 0.1));
  }
}

TEST_CASE("independent OU coordinates, with the model smoothed and as in the paper") {
  const std::vector<score> smoothed = example_1(true);
  check_means(smoothed, {{1.01, 0.05}, {2.03, 0.10}});
  check_means(example_1(false), {{0.94, 0.05}, {1.86, 0.09}});
  check_coverage_and_robustness(smoothed, example_1(true, outliers));
}

TEST_CASE("the linear diffusion with known noise") {
  const std::vector<score> smoothed = example_2();
  check_means(smoothed, {{4.10, 0.29}, {1.03, 0.29}, {-2.05, 0.13}, {1.02, 0.12}, {-3.08, 0.20}});
  check_coverage_and_robustness(smoothed, example_2(outliers));
}

TEST_CASE("intervals allow for serial dependence, also under bounce") {
  score mean{0};
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    mean.add(streamed<invariant_estimator>(ou_path({0.02, 0, 1}, 1, seed), {.window = 10'000}, {.bounce = 1},
                                           invariant_options{make_ou_model(1)})
                 .values[0]);
  }
  CHECK(mean.coverage() >= 0.9);
}

TEST_CASE("the gamma and Pearson laws give what they can identify") {
  const auto gamma = streamed<invariant_estimator>(cir_path(0.5, 3, 0.75, 1, 1), {.window = 100'000}, {},
                                                   invariant_options{make_cir_model({.sigma = 0.75})});
  CHECK(value_of(gamma.values[0]) == near(3, 0.01));
  CHECK(value_of(gamma.values[3]) == near(0.5, 0.03));
  const auto pearson = streamed<invariant_estimator>(pearson_path({0.2, 5, 0.4, 0.04, 6}, 1, 1), {.window = 100'000},
                                                     {}, invariant_options{make_pearson_model()});
  const std::array truths{5.0, (0.16 + 0.04) / 0.2, -2 * 0.04 / 0.2, 0.2};
  for (std::size_t k = 0; k < truths.size(); ++k) CHECK(std::abs(value_of(pearson.values[k]) - truths[k]) < 0.06);
}

TEST_CASE("a random walk is flagged as having no invariant law, and a gamma law has no negative values") {
  CHECK(streamed<invariant_estimator>(ou_path({0, 0, 1}, 1, 1), {}, {}, invariant_options{make_ou_model(1)})
            .flags.has(flag::not_stationary));
  CHECK(streamed<invariant_estimator>(ou_path({0.5, 1, 1}, 1, 1), {}, {}, invariant_options{make_cir_model()}).status ==
        status::outside_domain);
}

}  // namespace
}  // namespace tickfit::testing
