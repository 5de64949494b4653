#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

/// A frame is zstd's, with a checksum.
namespace tickfit {

inline constexpr std::size_t max_content_size = std::size_t{1} << 30U;

class frame_encoder {
public:
  frame_encoder();
  /// Throws a data_error past `max_content_size`.
  void append(std::string& out, std::string_view content);

private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};

class frame_decoder {
public:
  frame_decoder();
  /// Valid until the next call. Empty if the frame is damaged, or its content is not of that size.
  [[nodiscard]] std::optional<std::string_view> decode(std::string_view frame, std::size_t content_size);

private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string content_;
};

}  // namespace tickfit
