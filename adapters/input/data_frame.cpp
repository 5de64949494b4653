#include "adapters/input/data_frame.hpp"

#include "adapters/input/column_names.hpp"

namespace tickfit {

void data_frame::order_headers() {
  const auto is_field = [](const std::string& name) { return meaning_of(name).role != column_role::unknown; };
  std::ptrdiff_t lead_of_tickers = 0;
  for (std::size_t place = 0; place < tickers.size(); ++place) {
    if (tickers[place].empty()) continue;
    lead_of_tickers += std::ptrdiff_t{is_field(tickers[place])} - std::ptrdiff_t{is_field(names[place])};
  }
  for (std::size_t place = 0; lead_of_tickers > 0 && place < tickers.size(); ++place) {
    if (!tickers[place].empty()) std::swap(names[place], tickers[place]);
  }
}

}  // namespace tickfit
