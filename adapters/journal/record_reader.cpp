#include "adapters/journal/record_reader.hpp"

#include <utility>

namespace tickfit {

record_reader::record_reader(const std::filesystem::path& folder, block_place from, block_place until,
                             const fault_handler& on_fault)
    : blocks_(folder, from, until, on_fault) {}

bool record_reader::read(journal_record& record) {
  while (const auto block = held_ ? std::exchange(held_, std::nullopt) : blocks_.next()) {
    const std::uint64_t serial = block->header.serial;
    const std::uint64_t expected = expected_serial_.value_or(serial);
    expected_serial_ = serial;
    place_ = block->place;
    if (serial != expected) {
      missing_ += serial > expected ? serial - expected : 1;
      held_ = block;
      record = {{event::kind::gap}};
      record.phase = block->header.phase;
      return true;
    }
    if (!blocks_.load(*block, record)) continue;
    if (!record.is_head) expected_serial_ = serial + 1;
    return true;
  }
  return false;
}

}  // namespace tickfit
