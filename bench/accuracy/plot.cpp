#include "bench/accuracy/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/core.h>
#include <limits>

namespace tickfit::study {
namespace {

/// Maps one axis's values to pixels.
struct scale {
  scale(const plot& figure, std::vector<double> line::* values, double first_pixel, double last_pixel)
      : logarithmic(figure.logarithmic), from(first_pixel), to(last_pixel) {
    for (const line& each : figure.lines) {
      low = std::min(low, along(std::ranges::min(each.*values)));
      high = std::max(high, along(std::ranges::max(each.*values)));
    }
  }

  [[nodiscard]] double along(double value) const { return logarithmic ? std::log10(value) : value; }
  [[nodiscard]] double pixel(double value) const { return from + (to - from) * (along(value) - low) / (high - low); }

  /// Round values within the range.
  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    if (logarithmic) {
      for (auto decade = static_cast<int>(std::floor(low)); decade <= high; ++decade) {
        for (const double leading : {1, 3}) values.push_back(leading * std::pow(10, decade));
      }
    } else {
      const double decade = std::pow(10, std::floor(std::log10((high - low) / 3)));
      const double step = decade * ((high - low) / decade > 16 ? 5 : (high - low) / decade > 8 ? 2 : 1);
      for (auto i = std::lround(std::floor(low / step)); static_cast<double>(i) * step <= high; ++i)
        values.push_back(static_cast<double>(i) * step);
    }
    std::erase_if(values, [this](double value) {
      return along(value) < low - 1e-6 * (high - low) || along(value) > high + 1e-6 * (high - low);
    });
    return values;
  }

  bool logarithmic;
  double from;
  double to;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

}  // namespace

std::string as_svg(const plot& figure) {
  static constexpr std::array colours{"#222222", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};
  const scale x(figure, &line::x, 70, 520);
  const scale y(figure, &line::y, 300, 45);
  const auto label = [](double left, double top, std::string_view anchor, std::string_view text,
                        std::string_view more = "") {
    return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}" {}>{}</text>)"
                       "\n",
                       left, top, anchor, more, text);
  };
  const auto rule = [](double x1, double y1, double x2, double y2) {
    return fmt::format(R"(<path d="M{:.0f} {:.0f}L{:.0f} {:.0f}" stroke="#ddd"/>)"
                       "\n",
                       x1, y1, x2, y2);
  };

  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="760" height="350" font-family="sans-serif" font-size="13">)"
      "\n"
      R"(<rect width="760" height="350" fill="white"/>)"
      "\n";
  svg += label(x.from, 24, "start", figure.title, R"(font-weight="bold")") +
         label((x.from + x.to) / 2, 340, "middle", figure.x_label);
  svg += label(-(y.from + y.to) / 2, 16, "middle", figure.y_label, R"svg(transform="rotate(-90)")svg");
  for (const double tick : x.ticks())
    svg += rule(x.pixel(tick), y.from, x.pixel(tick), y.to) +
           label(x.pixel(tick), 318, "middle", fmt::format("{:g}", tick));
  for (const double tick : y.ticks())
    svg += rule(x.from, y.pixel(tick), x.to, y.pixel(tick)) +
           label(x.from - 8, y.pixel(tick) + 4, "end", fmt::format("{:g}", tick));
  for (std::size_t i = 0; i < figure.lines.size(); ++i) {
    const line& each = figure.lines[i];
    const char* const colour = colours[i % colours.size()];
    svg += fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="2" {} points=")", colour,
                       i == 0 ? R"(stroke-dasharray="5 3")" : "");
    for (std::size_t k = 0; k < each.x.size(); ++k)
      svg += fmt::format("{:.1f},{:.1f} ", x.pixel(each.x[k]), y.pixel(each.y[k]));
    svg += "\"/>\n" + label(x.to + 15, y.to + 15 + 22 * static_cast<double>(i), "start", each.label,
                            fmt::format(R"(fill="{}")", colour));
  }
  return svg + "</svg>\n";
}

}  // namespace tickfit::study
