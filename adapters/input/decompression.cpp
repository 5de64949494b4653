#include "adapters/input/decompression.hpp"

#include <algorithm>
#include <array>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

namespace tickfit {
namespace {

/// That of `zstd --long=31`. No decoder may keep a longer window.
constexpr unsigned longest_window_log = 31;

/// What a codec works on. It takes from the front of `in` and fills the front of `out`.
struct codec_buffers {
  std::string_view in;
  std::span<char> out;

  void leave(std::size_t in_left, std::size_t out_left) noexcept {
    in.remove_prefix(in.size() - in_left);
    out = out.last(out_left);
  }
  /// For the C libraries that want a pointer to bytes which they could change, but do not.
  template <class Byte> [[nodiscard]] Byte* in_bytes() const noexcept {
    return reinterpret_cast<Byte*>(const_cast<char*>(in.data()));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  }
  template <class Byte> [[nodiscard]] Byte* out_bytes() const noexcept { return reinterpret_cast<Byte*>(out.data()); }
};

/// Frames of one compression, end to end.
class frame_stream : public byte_stream {
public:
  explicit frame_stream(std::unique_ptr<byte_stream> packed) : packed_(std::move(packed)) {}

private:
  virtual void begin_frame() = 0;
  /// True once the frame has ended and passed its check. `in` is empty only at the end of the file.
  virtual bool decode(codec_buffers& buffers) = 0;

  std::size_t produce(std::span<char> buffer) final {
    for (;;) {
      if (!in_frame_ && at_end()) return 0;
      if (!in_frame_) begin_frame();
      const std::string_view in = packed_->peek(1);
      codec_buffers left{in, buffer};
      in_frame_ = !decode(left);
      packed_->skip(in.size() - left.in.size());
      if (left.out.size() < buffer.size()) return buffer.size() - left.out.size();
      if (in_frame_ && left.in.size() == in.size()) throw_damaged("it ends within the compressed data");
    }
  }

  /// Some tars pad their compressed output with zeros to a whole record.
  bool at_end() {
    constexpr std::size_t tar_record = 10240;
    const std::string_view rest = packed_->peek(tar_record);
    if (rest.size() < tar_record && rest.find_first_not_of('\0') == std::string_view::npos) return true;
    if (!is_compressed(*packed_)) throw_damaged("other bytes follow the compressed data");
    return false;
  }

  std::unique_ptr<byte_stream> packed_;
  bool in_frame_ = false;
};

class gzip_stream final : public frame_stream {
public:
  using frame_stream::frame_stream;

private:
  void begin_frame() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_header_ = true;
  }

  bool decode(codec_buffers& buffers) override {
    state_.next_in = buffers.in_bytes<std::uint8_t>();
    state_.avail_in = static_cast<std::uint32_t>(buffers.in.size());
    state_.next_out = buffers.out_bytes<std::uint8_t>();
    state_.avail_out = static_cast<std::uint32_t>(buffers.out.size());
    const int result = in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    if (result < 0)
      throw_damaged(result == ISAL_INCORRECT_CHECKSUM ? "gzip's checksum is wrong" : "it is not valid gzip");
    in_header_ = in_header_ && result != ISAL_DECOMP_OK;
    buffers.leave(state_.avail_in, state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class zstd_stream final : public frame_stream {
public:
  using frame_stream::frame_stream;

private:
  void begin_frame() override {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, longest_window_log);
  }

  bool decode(codec_buffers& buffers) override {
    ZSTD_inBuffer in{buffers.in.data(), buffers.in.size(), 0};
    ZSTD_outBuffer out{buffers.out.data(), buffers.out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0) throw_damaged(std::string("zstd: ") + ZSTD_getErrorName(result));
    buffers.leave(in.size - in.pos, out.size - out.pos);
    return result == 0;
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class xz_stream final : public frame_stream {
public:
  using frame_stream::frame_stream;

private:
  void begin_frame() override {
    if (lzma_stream_decoder(&state_, std::uint64_t{1} << longest_window_log, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }

  bool decode(codec_buffers& buffers) override {
    state_.next_in = buffers.in_bytes<const std::uint8_t>();
    state_.avail_in = buffers.in.size();
    state_.next_out = buffers.out_bytes<std::uint8_t>();
    state_.avail_out = buffers.out.size();
    const lzma_ret result = lzma_code(&state_, buffers.in.empty() ? LZMA_FINISH : LZMA_RUN);
    if (result != LZMA_OK && result != LZMA_STREAM_END) throw_damaged("it is not valid xz");
    buffers.leave(state_.avail_in, state_.avail_out);
    return result == LZMA_STREAM_END;
  }

  lzma_stream state_{};
  std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> ender_{&state_, lzma_end};
};

class bzip2_stream final : public frame_stream {
public:
  using frame_stream::frame_stream;

private:
  void begin_frame() override {
    ender_.reset();
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
    ender_.reset(&state_);
  }

  bool decode(codec_buffers& buffers) override {
    state_.next_in = buffers.in_bytes<char>();
    state_.avail_in = static_cast<unsigned>(buffers.in.size());
    state_.next_out = buffers.out.data();
    state_.avail_out = static_cast<unsigned>(buffers.out.size());
    const int result = BZ2_bzDecompress(&state_);
    if (result != BZ_OK && result != BZ_STREAM_END) throw_damaged("it is not valid bzip2");
    buffers.leave(state_.avail_in, state_.avail_out);
    return result == BZ_STREAM_END;
  }

  bz_stream state_{};
  std::unique_ptr<bz_stream, int (*)(bz_stream*)> ender_{nullptr, BZ2_bzDecompressEnd};
};

struct compression {
  std::string_view magic;
  std::unique_ptr<byte_stream> (*open)(std::unique_ptr<byte_stream>);
};

template <class Stream> std::unique_ptr<byte_stream> open_frames(std::unique_ptr<byte_stream> packed) {
  return std::make_unique<Stream>(std::move(packed));
}

/// Null if the stream has none.
const compression* compression_of(byte_stream& stream) {
  constexpr std::size_t longest_magic = 5;
  static constexpr std::array all{
      compression{"\x1f\x8b", open_frames<gzip_stream>},
      compression{"\x28\xb5\x2f\xfd", open_frames<zstd_stream>},
      compression{"\x50\x2a\x4d\x18", open_frames<zstd_stream>},  // a skippable frame, as pzstd begins with
      compression{"\x5e\x2a\x4d\x18", open_frames<zstd_stream>},  // and as the seekable format ends with
      compression{"\xfd\x37\x7a\x58\x5a", open_frames<xz_stream>},
      compression{"BZh", open_frames<bzip2_stream>},
  };
  const std::string_view head = stream.peek(longest_magic);
  const auto* const found =
      std::ranges::find_if(all, [head](const compression& each) { return head.starts_with(each.magic); });
  return found == all.end() ? nullptr : found;
}

}  // namespace

bool is_compressed(byte_stream& stream) {
  return compression_of(stream) != nullptr;
}

std::unique_ptr<byte_stream> decompressed(std::unique_ptr<byte_stream> stream) {
  constexpr int most_layers = 3;
  for (int layers = 0;; ++layers) {
    const compression* const found = compression_of(*stream);
    if (found == nullptr) break;
    if (layers == most_layers) throw stream_error("is compressed more than three times over; unpack it");
    stream = found->open(std::move(stream));
  }
  return stream;
}

}  // namespace tickfit
