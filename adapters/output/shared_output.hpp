#pragma once
#include "adapters/output/output_file.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace tickfit {

/// One file that several threads write in rounds, in bounded memory. Within a round the parts' text comes in their
/// order, so a part with much to say waits for those before it; they must have been started.
class shared_output {
public:
  shared_output(const std::string& path, std::size_t parts);

  [[nodiscard]] text_output& part(std::size_t place) { return parts_[place]; }
  /// On the part's thread, once a round.
  void end_turn(std::size_t place) noexcept;

  // These are for between rounds.
  /// Throws if writing has failed.
  void check() const;
  [[nodiscard]] output_file& file() noexcept { return file_; }
  /// Writes what the parts still hold.
  void gather();

private:
  struct part_output final : text_output {
    part_output(shared_output& owner, std::size_t place, std::size_t large) : owner_(&owner), place_(place) {
      large_ = large;
    }
    void flush() override;

    bool done = false;

  private:
    shared_output* owner_;
    std::size_t place_;
  };

  void write(text_output& from);

  std::mutex mutex_;  // guards all but the buffers of parts that are not done
  std::condition_variable turn_changed_;
  output_file file_;
  std::deque<part_output> parts_;
  std::size_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace tickfit
