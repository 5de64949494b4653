#include "diffusion/event_sums.hpp"

#include "numeric/prefetch.hpp"
#include "numeric/widest_vectors.hpp"
#include "tickfit/core/state_archive.hpp"

#include <Eigen/Core>
#include <cstring>

namespace tickfit {
namespace {

using rung_array = Eigen::Array<double, event_sums::rungs, 1>;

/// Nights and leaps add pieces. Past this many, the oldest goes early.
constexpr std::size_t most_pieces(std::size_t pieces_in_window) noexcept {
  return pieces_in_window * 8 / 5;
}

Eigen::Map<rung_array> by_rungs(event_sums::by_rung& sums) noexcept {
  return Eigen::Map<rung_array>(sums.data());
}

}  // namespace

void event_sums::moments::operator+=(const moments& more) noexcept {
  using m = moments;
  for (const auto member :
       {&m::count, &m::span, &m::span_span, &m::move, &m::integral, &m::move_2, &m::move_4, &m::level_span,
        &m::level_move, &m::level_integral, &m::level_2_span, &m::level_move_2, &m::level_2_move_2})
    by_rungs(this->*member) += rung_array::Map((more.*member).data());
}

void event_sums::moments::shift(const by_rung& by) noexcept {
  const rung_array step = rung_array::Map(by.data());
  by_rungs(level_integral) += step * (by_rungs(integral) + by_rungs(level_span) + step * by_rungs(span));
  by_rungs(level_2_span) += step * (2 * by_rungs(level_span) + step * by_rungs(span));
  by_rungs(level_2_move_2) += step * (2 * by_rungs(level_move_2) + step * by_rungs(move_2));
  by_rungs(integral) += step * by_rungs(span);
  by_rungs(level_span) += step * by_rungs(span);
  by_rungs(level_move) += step * by_rungs(move);
  by_rungs(level_move_2) += step * by_rungs(move_2);
}

void event_sums::moments::centre() noexcept {
  by_rung by;
  by_rungs(by) = -by_rungs(level_span) / by_rungs(span).max(1);
  shift(by);
}

void event_sums::totals::operator+=(const totals& more) noexcept {
  sums += more.sums;
  leaps_2 += more.leaps_2;
  stretches += more.stretches;
  stretch_span += more.stretch_span;
  stretch_span_2 += more.stretch_span_2;
}

void event_sums::totals::close_stretch() noexcept {
  if (stretches > 0 || sums.count[0] == 0) return;
  sums.centre();
  stretches = 1;
  stretch_span = sums.span[0];
  stretch_span_2 = stretch_span * stretch_span;
}

event_sums::event_sums(const window_options& options)
    : pieces_in_window_(options.window < 2048 ? 10 : 14), piece_length_(options.window / pieces_in_window_ + 1) {
  pieces_.reserve(most_pieces(pieces_in_window_));
}

[[gnu::flatten]] void event_sums::advance(const sample_ring& ring) noexcept {
  prefetch_whole(*this);
  const bool precedes_a_read = ring.head() % block_size != 0;
  prefetch(std::span{pieces_}.last(precedes_a_read ? pieces_.size() : std::min<std::size_t>(pieces_.size(), 1)));
  while (const std::optional<print_filter::event> next = filter_.next(ring)) take(*next);
}

void event_sums::rebuild(const sample_ring& ring) noexcept {
  filter_.restart(ring);
  pieces_.clear();
  piece_end_ = stretch_start_ = events_ = 0;
  advance(ring);
}

void event_sums::take(const print_filter::event& next) noexcept {
  constexpr double leap_in_swings = 4;
  constexpr double leap_in_swings_at_break = 3;
  const bool starts_stretch =
      pieces_.empty() || next.after_night ||
      (next.leap != 0 && changes_level(next.leap, next.after_break ? leap_in_swings_at_break : leap_in_swings));
  // A leap from the first price or two says only that those were bad.
  const bool leaps_in_session = starts_stretch && !next.after_break && events_ > 2;
  if (starts_stretch || next.after_break) events_ = 0;
  if (starts_stretch && !pieces_.empty()) {
    stretch_start_ = next.index;
    fold_short_stretch(next.index);
  }
  if (starts_stretch || next.index >= piece_end_) open_piece(next, starts_stretch);
  if (leaps_in_session) pieces_.back().leaps_2 = next.leap * next.leap;
  add_terms(next);
}

[[gnu::noinline]] bool event_sums::changes_level(double move, double in_swings) const noexcept {
  constexpr double fewest_terms = 100;
  constexpr double swing_in_moves = 8;
  constexpr double longest_swing = 64;  // steps
  moments recent{};
  for (const piece& each : std::span{pieces_}.last(std::min(pieces_.size(), pieces_in_window_ / 2)))
    recent += each.sums;
  double swing = swing_in_moves * filter_.usual_move();
  for (std::size_t rung = 0; rung < rungs && recent.count[rung] >= fewest_terms; ++rung) {
    if (rung > 0 && recent.span[rung] > longest_swing * recent.count[rung]) break;
    swing = std::sqrt(recent.move_2[rung] / recent.count[rung]);
  }
  return std::abs(move) > in_swings * swing;
}

/// A stretch that lies in one piece needs no origin any more, so short ones can share a piece.
[[gnu::noinline]] void event_sums::fold_short_stretch(std::uint64_t end) noexcept {
  if (!pieces_.back().starts_stretch) return;
  pieces_.back().close_stretch();
  if (pieces_.size() < 2) return;
  piece& before = pieces_[pieces_.size() - 2];
  const bool is_closed = before.starts_stretch && (before.stretches > 0 || before.sums.count[0] == 0);
  if (!is_closed || before.start / piece_length_ != (end - 1) / piece_length_) return;
  before += pieces_.back();
  pieces_.pop_back();
}

[[gnu::noinline]] void event_sums::open_piece(const print_filter::event& next, bool starts_stretch) noexcept {
  if (pieces_.size() == most_pieces(pieces_in_window_)) pieces_.erase(pieces_.begin());
  const std::size_t held = std::min(events_, longest_reach);
  piece& made = pieces_.emplace_back();
  made.start = next.index;
  // Where events are sparse, the oldest terms may reach a little before the window.
  const auto oldest = held > 0 ? static_cast<std::uint64_t>(past(held).time) : next.index;
  made.first = std::max(oldest, next.index - std::min<std::uint64_t>(next.index, history));
  made.origin = next.value;
  made.starts_stretch = starts_stretch;
  piece_end_ = (next.index / piece_length_ + 1) * piece_length_;
  if (held > 0) past(held).integral = 0;
  for (std::size_t back = held; back > 1; --back) {
    const past_event& from = past(back);
    past_event& to = past(back - 1);
    to.integral = from.integral + (to.time - from.time) * ((from.value - made.origin) + (to.value - made.origin)) / 2;
  }
}

void event_sums::add_terms(const print_filter::event& next) noexcept {
  piece& newest = pieces_.back();
  past_event now{next.value, static_cast<double>(next.index), 0};
  if (events_ > 0) {
    const past_event& last = past(1);
    now.integral =
        last.integral + (now.time - last.time) * ((last.value - newest.origin) + (now.value - newest.origin)) / 2;
  }
  past(0) = now;
  // Two rungs at a time are gathered straight into a register. A wider load of them would wait for their stores.
  using pair = vector_registers<2 * sizeof(double)>::doubles;
  moments& sums = newest.sums;
  const double origin = newest.origin;
  const std::size_t events = events_;
  const auto back = [&](std::size_t rung, std::size_t times) -> const past_event& {
    const std::size_t reach = std::size_t{1} << rung;
    return past_[(events - (events >= 2 * reach ? times * reach : 0)) % history];
  };
  const auto is_whole = [events](std::size_t rung) { return events >> rung >= 2 ? 1.0 : 0.0; };
#pragma GCC unroll 3
  for (std::size_t rung = 0; rung < rungs; rung += 2) {
    const auto add = [rung](by_rung& to, pair terms) {
      pair total;
      std::memcpy(&total, &to[rung], sizeof total);
      total += terms;
      std::memcpy(&to[rung], &total, sizeof total);
    };
    const past_event& first = back(rung, 1);
    const past_event& second = back(rung + 1, 1);
    const pair level = pair{back(rung, 2).value, back(rung + 1, 2).value} - origin;
    const pair move = now.value - pair{first.value, second.value};
    const pair span = now.time - pair{first.time, second.time};
    const pair integral = now.integral - pair{first.integral, second.integral};
    const pair move_2 = move * move;
    add(sums.count, pair{is_whole(rung), is_whole(rung + 1)});
    add(sums.span, span);
    add(sums.span_span, span * span);
    add(sums.move, move);
    add(sums.integral, integral);
    add(sums.move_2, move_2);
    add(sums.move_4, move_2 * move_2);
    add(sums.level_span, level * span);
    add(sums.level_move, level * move);
    add(sums.level_integral, level * integral);
    add(sums.level_2_span, level * level * span);
    add(sums.level_move_2, level * move_2);
    add(sums.level_2_move_2, level * level * move_2);
  }
  ++events_;
}

event_sums::window_totals event_sums::total(const sample_ring& ring) const noexcept {
  window_totals all;
  totals stretch;
  double origin = 0;
  bool is_open = false;
  for (const piece& each : pieces_) {
    if (each.first < ring.first()) continue;
    if (each.starts_stretch || !is_open) {
      stretch.close_stretch();
      all += stretch;
      stretch = each;
      origin = each.origin;
      is_open = true;
      continue;
    }
    totals moved = each;
    by_rung by;
    by.fill(each.origin - origin);
    moved.sums.shift(by);
    stretch += moved;
  }
  all.last_span = stretch.sums.span[0];
  all.last_average = origin + stretch.sums.integral[0] / std::max(all.last_span, 1.0);
  all.last_move = stretch.sums.move[0];
  stretch.close_stretch();
  all += stretch;
  return all;
}

void event_sums::exchange_state(state_archive& archive) {
  archive(filter_, pieces_, piece_end_, stretch_start_, past_, events_);
}

}  // namespace tickfit
