#include "adapters/settings/keys.hpp"

namespace tickfit {

std::vector<key_declaration> journal_keys() {
  return {
      {subject::run, "journal", "DIR", "Record every tick here, and start warm from it"},
      {subject::run, "journal_limit", "16GiB", "Delete the journal's oldest segments to keep within this (16GiB)"},
      {subject::span, "from", "TIME", "Leave out the ticks before this date or time"},
      {subject::span, "to", "TIME", "Leave out the ticks at or after this date or time"},
  };
}

}  // namespace tickfit
