#pragma once
#include "adapters/pairs/pair_search.hpp"

namespace tickfit {

/// Writes the page of --report, if that is given. Its size is bounded, and it says what it leaves out.
void write_pair_report(const pair_search& search);

}  // namespace tickfit
