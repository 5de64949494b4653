#include "adapters/input/tick_spool.hpp"

#include "adapters/text/errors.hpp"

#include <cerrno>
#include <system_error>

namespace tickfit {
namespace {

void require_spooled(bool succeeded) {
  if (!succeeded) throw data_error("cannot keep ticks in a temporary file: " + std::generic_category().message(errno));
}

void seek(std::FILE* file, std::uint64_t tick_offset) {
  require_spooled(fseeko(file, static_cast<off_t>(tick_offset * sizeof(tick)), SEEK_SET) == 0);
}

}  // namespace

tick_spool::tick_spool() : file_(std::tmpfile(), std::fclose) {
  require_spooled(file_ != nullptr);
}

tick_spool::block tick_spool::write(std::span<const tick> ticks) {
  seek(file_.get(), size_);
  require_spooled(std::fwrite(ticks.data(), sizeof(tick), ticks.size(), file_.get()) == ticks.size());
  const block written{size_, ticks.size()};
  size_ += ticks.size();
  return written;
}

void tick_spool::read(block which, std::vector<tick>& ticks) {
  ticks.resize(which.count);
  seek(file_.get(), which.offset);
  require_spooled(std::fread(ticks.data(), sizeof(tick), ticks.size(), file_.get()) == ticks.size());
}

}  // namespace tickfit
