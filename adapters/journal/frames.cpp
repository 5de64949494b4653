#include "adapters/journal/frames.hpp"

#include "adapters/text/errors.hpp"

#include <zstd.h>

namespace tickfit {

frame_encoder::frame_encoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

void frame_encoder::append(std::string& out, std::string_view content) {
  if (content.size() > max_content_size) throw data_error("a window of over 1 GiB cannot be stored");
  const std::size_t start = out.size();
  out.resize(start + ZSTD_compressBound(content.size()));
  const std::size_t size =
      ZSTD_compress2(context_.get(), &out[start], out.size() - start, content.data(), content.size());
  if (ZSTD_isError(size) != 0) throw data_error(ZSTD_getErrorName(size));
  out.resize(start + size);
}

frame_decoder::frame_decoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::optional<std::string_view> frame_decoder::decode(std::string_view frame, std::size_t content_size) {
  if (content_size > max_content_size || ZSTD_getFrameContentSize(frame.data(), frame.size()) != content_size)
    return std::nullopt;
  if (content_.size() < content_size) content_.resize(content_size);
  if (ZSTD_decompressDCtx(context_.get(), content_.data(), content_size, frame.data(), frame.size()) != content_size)
    return std::nullopt;
  return std::string_view{content_.data(), content_size};
}

}  // namespace tickfit
