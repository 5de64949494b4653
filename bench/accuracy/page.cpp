#include "bench/accuracy/page.hpp"

#include <fmt/format.h>

namespace tickfit::study {

page::page(const std::filesystem::path& folder) : folder_(folder) {
  std::filesystem::create_directories(folder / "accuracy");
  out_.exceptions(std::ios::failbit | std::ios::badbit);
  out_.open(folder / "accuracy.md");
  out_ << "# Accuracy\n";
}

void page::text(std::string_view paragraph) {
  out_ << '\n' << paragraph << '\n';
}

void page::header(const std::vector<std::string>& cells) {
  out_ << '\n';
  row(cells);
  row(std::vector<std::string>(cells.size(), "---"));
}

void page::row(const std::vector<std::string>& cells) {
  out_ << fmt::format("| {} |\n", fmt::join(cells, " | ")) << std::flush;
}

void page::figure(const std::string& name, const plot& figure) {
  std::ofstream(folder_ / "accuracy" / (name + ".svg")) << as_svg(figure);
  text(fmt::format("![{}](accuracy/{}.svg)", figure.title, name));
}

void page::comparison_header(const std::string& classical) {
  header({"", "parameter", "truth", "runs", "bias", "RMSE", "coverage", classical + ": bias", "RMSE"});
}

void page::comparison_row(const std::string& setting, const std::string& name, const tally& ours,
                          const tally& classical) {
  const bool compared = classical.count() > 0;
  row({setting, '`' + name + '`', digits(ours.truth()), std::to_string(ours.count()), digits(ours.bias()),
       digits(ours.rmse()), percent(ours.coverage()), compared ? digits(classical.bias()) : "",
       compared ? digits(classical.rmse()) : ""});
}

std::string digits(double value) {
  return std::abs(value) < 1e-3 && value != 0 ? fmt::format("{:.5f}", value) : fmt::format("{:.3g}", value);
}

std::string percent(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

}  // namespace tickfit::study
