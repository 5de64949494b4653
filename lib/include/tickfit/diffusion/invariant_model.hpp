#pragma once
#include "tickfit/density/binned_grid.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// The nodes on which a model's density is wanted, in one or two dimensions.
struct model_grid {
  std::size_t dimension = 1;
  std::size_t nodes = 0;  ///< on each axis
  std::array<axis, 2> axes;
  /// What a model that `smooths_itself` must add to the variance of each coordinate.
  std::array<double, 2> kernel_variance{};

  [[nodiscard]] std::size_t size() const noexcept { return dimension == 1 ? nodes : nodes * nodes; }

  /// Sets `out` to value(x, y) at each node. In one dimension y is 0.
  template <class Value> void fill(std::span<float> out, Value value) const {
    const auto count = static_cast<int>(nodes);
    if (dimension == 1) {
      for (int i = 0; i < count; ++i) out.data()[i] = static_cast<float>(value(axes[0].value(i), 0.0));
      return;
    }
    for (int row = 0; row < count; ++row) {
      for (int i = 0; i < count; ++i)
        out.data()[row * count + i] = static_cast<float>(value(axes[0].value(row), axes[1].value(i)));
    }
  }
};

/// Where the bulk of the samples lie, with wild ones left out.
struct sample_spread {
  std::array<double, 2> mean{};
  std::array<double, 2> deviation{};
  double correlation = 0;
};

/// A family of invariant densities. Derive from it to fit your own; examples/own_density.cpp does.
class invariant_model {
public:
  static constexpr std::size_t max_parameters = 5;
  static constexpr std::size_t max_reported = 10;
  /// Entries past `parameter_count()` are 0.
  using parameters = std::array<double, max_parameters>;
  using reported_values = std::array<double, max_reported>;

  struct starting_point {
    parameters theta{};
    parameters scale{};  ///< a change in each that would alter the density a good deal
  };

  struct reported_name {
    std::string name;
    std::string_view unit;
    bool positive = false;  ///< its interval is then even in its logarithm
  };

  virtual ~invariant_model() = default;

  [[nodiscard]] virtual std::size_t parameter_count() const noexcept = 0;
  [[nodiscard]] virtual starting_point start(const sample_spread& samples) const noexcept = 0;

  /// The logarithm of the density at each node, up to a constant that keeps it small near the peak; minus
  /// infinity where the density is 0. False if `theta` is impossible.
  [[nodiscard]] virtual bool log_density(const parameters& theta, const model_grid& grid,
                                         std::span<float> out) const noexcept = 0;

  /// What to publish of `theta`: only what an invariant density can identify. NaN leaves a value out.
  [[nodiscard]] virtual std::vector<reported_name> reported() const = 0;
  [[nodiscard]] virtual reported_values report(const parameters& theta) const noexcept = 0;

  /// Whether `log_density` applies the kernel by formula; if not, the solver smooths it.
  [[nodiscard]] virtual bool smooths_itself() const noexcept { return false; }
  /// Whether the model has no values below zero.
  [[nodiscard]] virtual bool nonnegative() const noexcept { return false; }
};

}  // namespace tickfit
