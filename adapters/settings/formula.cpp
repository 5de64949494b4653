#include "adapters/settings/formula.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <muParser.h>
#include <numbers>
#include <stdexcept>

namespace tickfit {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw std::invalid_argument(message);
}

/// Refuses what the parser would take, but a drift must not have.
void check_text(std::string_view formula) {
  require(formula.size() <= max_formula_bytes, fmt::format("a formula has at most {} characters", max_formula_bytes));
  require(std::ranges::all_of(formula, [](char c) { return c >= ' ' && c <= '~' && c != '"'; }),
          "a formula is one line of plain ASCII, without quotes");
  require(formula.find("rnd") == std::string_view::npos, "a formula cannot draw random numbers");
  for (std::size_t at = formula.find('='); at != std::string_view::npos; at = formula.find('=', at + 1)) {
    const bool compares = formula.substr(at).starts_with("==") ||
                          (at > 0 && std::string_view{"<>!="}.find(formula[at - 1]) != std::string_view::npos);
    require(compares, "a formula cannot assign; write only the right-hand side");
  }
}

class parsed_drift final : public drift_function {
public:
  parsed_drift(std::string_view formula, std::span<const std::string> parameters) {
    parser_.DefineConst("pi", std::numbers::pi);
    parser_.SetExpr(std::string(formula));
    const mu::varmap_type used = parser_.GetUsedVar();
    for (const std::string& name : parameters) {
      require(name != "x" && name != "x1" && name != "x2" && std::ranges::count(parameters, name) == 1,
              "the parameters must differ from each other and from x, x1 and x2");
    }
    for (const auto& [name, address] : used) {
      const auto parameter = std::ranges::find(parameters, name);
      require(parameter != parameters.end() || name == "x" || name == "x1" || name == "x2",
              fmt::format("the formula uses {}, which is neither x nor a given parameter", name));
      parser_.DefineVar(name, parameter != parameters.end()
                                  ? &theta_.at(static_cast<std::size_t>(parameter - parameters.begin()))
                                  : &state_[name == "x2" ? 1 : 0]);
    }
    for (const std::string& name : parameters)
      require(used.contains(name), fmt::format("the formula does not use the parameter {}", printable(name)));
    parser_.Eval(parts_);
    require(parts_ == 1 ? !used.contains("x1") && !used.contains("x2") : parts_ == 2 && !used.contains("x"),
            "give one formula in x, or two in x1 and x2 with a comma between");
  }

  // The parser holds the addresses of the variables.
  parsed_drift(const parsed_drift&) = delete;
  parsed_drift& operator=(const parsed_drift&) = delete;

  [[nodiscard]] std::size_t dimension() const noexcept override { return static_cast<std::size_t>(parts_); }
  void set_parameters(const drift_point& theta) noexcept override { theta_ = theta; }

  [[nodiscard]] drift_point at(drift_point state) noexcept override {
    state_[0] = state[0];
    if (parts_ == 1) return {parser_.Eval(), 0};
    state_[1] = state[1];
    const double* const parts = parser_.Eval(parts_);
    return {parts[0], parts[1]};
  }

private:
  mu::Parser parser_;
  drift_point state_{};
  drift_point theta_{};
  int parts_ = 0;
};

}  // namespace

std::unique_ptr<drift_function> compile_formula(std::string_view formula, std::span<const std::string> parameters) {
  check_text(formula);
  try {
    return std::make_unique<parsed_drift>(formula, parameters);
  } catch (const mu::ParserError& error) {
    throw std::invalid_argument("the formula cannot be read: " + printable(error.GetMsg()));
  }
}

}  // namespace tickfit
