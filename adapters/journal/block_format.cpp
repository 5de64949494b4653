#include "adapters/journal/block_format.hpp"

#include "adapters/journal/stored_form.hpp"
#include "adapters/text/byte_fields.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <utility>

namespace tickfit {
namespace {

using namespace byte_fields;

std::uint32_t checksum_of(const block_header& header) noexcept {
  boost::crc_32_type crc;
  crc.process_bytes(&header, sizeof header - sizeof header.checksum);
  return crc.checksum();
}

/// By `block_kind`, from 1. No other events are recorded.
constexpr std::array event_kinds{
    event::kind::ticks,    event::kind::gap,   event::kind::retirement, event::kind::settings, event::kind::restart,
    event::kind::settings, event::kind::ticks, event::kind::resume,     event::kind::samples,  event::kind::ticks};

block_kind block_kind_of(const journal_record& record) noexcept {
  const auto place = std::ranges::find(event_kinds, record.what) - event_kinds.begin();
  if (record.what == event::kind::ticks && record.warm_from != journal_end) return block_kind::rereading;
  return record.is_head ? block_kind::head : static_cast<block_kind>(place + 1);
}

// What a tick's number holds below its symbol. Format 1 has only the first bit.
constexpr unsigned gap_mark = 1;
constexpr unsigned kind_shift = 1;
constexpr unsigned kind_mask = 3;
constexpr unsigned roll_mark = 8;
constexpr unsigned mark_bits = 4;

std::uint64_t number_of(const tick& each) noexcept {
  const unsigned marks = (each.after_gap ? gap_mark : 0) | (static_cast<unsigned>(each.kind) << kind_shift) |
                         (each.after_roll ? roll_mark : 0);
  return (std::uint64_t{each.symbol} << mark_bits) | marks;
}

void put_content(std::string& out, const journal_record& record) {
  put_text(out, record.packed_settings);
  const bool rereads = record.warm_from != journal_end;
  put_number(out, rereads ? record.warm_from.segment : 0);
  put_number(out, rereads ? record.warm_from.offset : 0);
  put_text(out, record.older ? pack_series(*record.older) : record.feed_places);
  const auto names = record.names ? std::span{*record.names} : std::span<const std::string>{};
  put_number(out, names.size());
  for (const std::string& name : names) put_text(out, name);
  for (const tick& each : record.ticks) put_number(out, number_of(each));
  std::uint64_t previous = 0;
  for (const tick& each : record.ticks) {
    const auto time = std::bit_cast<std::uint64_t>(each.time);
    put_number(out, folded(time - previous));
    previous = time;
  }
  for (const tick& each : record.ticks) raw_bytes::put(out, each.price);
}

void take_content(std::string_view bytes, const block_header& header, journal_record& record) {
  const std::size_t ticks = header.ticks;
  const unsigned bits = header.version == block_header::first_version ? 1 : mark_bits;
  record.packed_settings = take_text(bytes);
  record.warm_from = {take_number(bytes), take_number(bytes)};
  const bool is_third = header.version >= block_header::third_version;
  if (header.what != (is_third ? block_kind::rereading : block_kind::restart)) record.warm_from = journal_end;
  const std::string_view attached = is_third ? take_text(bytes) : std::string_view{};
  const bool has_samples = header.what == block_kind::samples;
  record.older = has_samples ? std::make_shared<const stored_series>(unpack_series(attached)) : nullptr;
  record.feed_places = has_samples ? std::string_view{} : attached;
  const std::uint64_t names = take_number(bytes);
  require(names <= max_block_ticks);
  std::vector<std::string> symbols(names);
  for (std::string& name : symbols) name = take_text(bytes);
  require(std::ranges::all_of(symbols, valid_symbol));
  if (!record.names || *record.names != symbols)
    record.names = std::make_shared<const std::vector<std::string>>(std::move(symbols));
  record.ticks.resize(ticks);
  for (tick& each : record.ticks) {
    const std::uint64_t number = take_number(bytes);
    require(number >> bits < names);
    const std::uint64_t marks = number & ((1U << bits) - 1);
    each.symbol = static_cast<symbol_id>(number >> bits);
    each.after_gap = (marks & gap_mark) != 0;
    each.kind = static_cast<tick_kind>((marks >> kind_shift) & kind_mask);
    each.after_roll = (marks & roll_mark) != 0;
  }
  std::uint64_t time = 0;
  for (tick& each : record.ticks) {
    time += unfolded(take_number(bytes));
    each.time = timestamp{duration{time}};
  }
  require(bytes.size() == ticks * sizeof(double));
  for (tick& each : record.ticks) each.price = raw_bytes::take<double>(bytes);
}

}  // namespace

std::optional<block_header> read_header(std::string_view bytes) noexcept {
  if (bytes.size() < sizeof(block_header) || !bytes.starts_with(block_header::magic)) return std::nullopt;
  const auto header = raw_bytes::take<block_header>(bytes);
  const bool sound = header.checksum == checksum_of(header) && header.ticks <= max_block_ticks &&
                     header.content_size <= max_content_size && header.frame_size <= 2 * max_content_size;
  return sound ? std::optional{header} : std::nullopt;
}

void block_encoder::append(std::string& out, const journal_record& record, std::uint64_t serial) {
  content_.clear();
  put_content(content_, record);
  const std::size_t frame_start = out.size() + sizeof(block_header);
  out.resize(frame_start);
  frames_.append(out, content_);

  block_header header{};
  std::ranges::copy(block_header::magic, header.mark.begin());
  header.version = block_header::current_version;
  header.what = block_kind_of(record);
  header.phase = record.phase;
  header.frame_size = static_cast<std::uint32_t>(out.size() - frame_start);
  header.ticks = static_cast<std::uint32_t>(record.ticks.size());
  header.serial = serial;
  if (!record.ticks.empty()) {
    const auto [earliest, latest] = std::ranges::minmax(record.ticks, {}, &tick::time);
    header.earliest = earliest.time;
    header.latest = latest.time;
  }
  header.content_size = static_cast<std::uint32_t>(content_.size());
  header.checksum = checksum_of(header);
  std::memcpy(&out[frame_start - sizeof header], &header, sizeof header);
}

bool block_decoder::decode(const block_header& header, std::string_view frame, journal_record& record) try {
  const std::optional<std::string_view> content = frames_.decode(frame, header.content_size);
  if (!content) return false;
  const std::size_t kind = static_cast<std::size_t>(header.what) - 1;
  require(kind < event_kinds.size());
  record.what = event_kinds[kind];
  record.is_head = header.what == block_kind::head;
  record.phase = header.what == block_kind::history ? block_phase::warm_up : header.phase;
  take_content(*content, header, record);
  return true;
} catch (const data_error&) {
  return false;
}

}  // namespace tickfit
