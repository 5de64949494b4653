#pragma once
#include "adapters/input/input_reader.hpp"
#include "adapters/settings/setting_list.hpp"

namespace tickfit {

/// Throws a usage_error if an output would replace another, or a file that the replay reads, or lies in a journal
/// that it reads. Standard input and output count as the files that they are redirected to.
void refuse_overwriting(std::span<const file_input> inputs, const setting_list& given);

}  // namespace tickfit
