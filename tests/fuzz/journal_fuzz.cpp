// Any bytes, as the content of a journal's block, give a sound record or a refusal.
#include "adapters/journal/block_format.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/errors.hpp"
#include "tests/fuzz/fuzzing.hpp"

#include <zstd.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickfit;
  using namespace fuzzing;
  if (size == 0) return 0;
  static_cast<void>(read_header(as_text(data, size)));
  // The fuzzer cannot guess checksums, so the block is made around its bytes.
  block_header header{};
  header.what = block_kind::ticks;
  header.ticks = data[0];
  header.content_size = static_cast<std::uint32_t>(size - 1);
  std::string frame(ZSTD_compressBound(size), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), data + 1, size - 1, 1));
  static block_decoder decoder;
  journal_record record;
  if (!decoder.decode(header, frame, record)) return 0;
  for (const tick& each : record.ticks) require(each.symbol < record.names->size());
  try {
    static_cast<void>(unpack_settings(record.packed_settings));
  } catch (const data_error&) {
    return 0;
  }
  return 0;
}
