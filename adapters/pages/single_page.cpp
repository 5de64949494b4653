#include "adapters/pages/single_page.hpp"

#include "adapters/pages/page_files.hpp"
#include "adapters/text/json_writer.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

std::string data_url(std::string_view type, std::string_view text) {
  std::string url = fmt::format("data:{};charset=utf-8,", type);
  for (const char c : text) {
    if (std::string_view{"%#?\"<\n"}.find(c) == std::string_view::npos) {
      url += c;
    } else {
      url += fmt::format("%{:02X}", static_cast<int>(c));
    }
  }
  return url;
}

/// A module in a data: URL has no folder, so its neighbours get names that an import map knows.
std::string import_map() {
  std::string map;
  json_writer json(map);
  json.object([&] {
    json.key("imports").object([&] {
      for (const auto& [name, text] : page_files()) {
        if (!name.ends_with(".js") || name == "chart.min.js") continue;
        json.member(fmt::format("page/{}", name),
                    data_url("text/javascript", replaced(text, R"(from "./)", R"(from "page/)")));
      }
    });
  });
  return map;
}

/// The main sheet first, and the one for paper last.
std::string all_styles() {
  std::string styles(find_page_file("style.css")->text);
  for (const auto& [name, text] : page_files()) {
    if (name.ends_with(".css") && name != "style.css" && name != "print.css") styles += text;
  }
  return styles.append(find_page_file("print.css")->text);
}

}  // namespace

std::string single_page(std::string_view script, std::string_view json) {
  const auto text = [](std::string_view name) { return find_page_file(name)->text; };
  // With no '<', no symbol can end the element that holds the data. The nonce is a second guard; it is a hash, so
  // that the same backtest gives the same page.
  return fmt::format(fmt::runtime(text("report.html")), fmt::arg("data", replaced(json, "<", R"(\u003c)")),
                     fmt::arg("nonce", std::hash<std::string_view>{}(json)),
                     fmt::arg("icon", data_url("image/svg+xml", text("icon.svg"))), fmt::arg("style", all_styles()),
                     fmt::arg("chart", text("chart.min.js")), fmt::arg("script", script),
                     fmt::arg("modules", import_map()));
}

}  // namespace tickfit
