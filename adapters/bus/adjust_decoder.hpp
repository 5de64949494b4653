#pragma once
#include "adapters/input/json_fields.hpp"
#include "adapters/text/time_reader.hpp"

namespace tickfit {

/// Reads the payload of an `adjust.` message.
class adjust_decoder {
public:
  explicit adjust_decoder(const time_options& times);

  /// Sets all of `split` but its symbol, and returns null; or returns why the payload is malformed.
  /// `record_padding` bytes after it must be readable.
  [[nodiscard]] const char* decode(std::string_view payload, tick& split);

private:
  json_fields json_;
  std::size_t ratio_ = json_.want("ratio");
  std::size_t time_ = json_.want("time");
  std::size_t date_ = json_.want("date");
  time_reader times_;
};

}  // namespace tickfit
