#pragma once
#include "adapters/pairs/pair_search.hpp"

namespace tickfit {

/// Writes the file of --emit, if that is given: a config for `run` and `replay` that samples as the search did, with a
/// spread for each listed pair that passed. Says so in the search's notes if there is none.
void emit_desk_config(pair_search& search);

}  // namespace tickfit
