#include "adapters/bus/tick_merger.hpp"

#include "adapters/bus/hold_limits.hpp"

namespace tickfit {

tick_merger::tick_merger(std::vector<bool> bound, input_counts& counts)
    : bound_(std::move(bound)), several_paths_(bound_.size() > 1 || std::ranges::count(bound_, true) > 0),
      counts_(&counts), cursors_(bound_.size()) {}

void tick_merger::place(arrival next, std::vector<tick>& out) {
  const std::size_t symbols = std::size_t{next.value.symbol} + 1;
  if (symbols_.size() < symbols) symbols_.resize(symbols);
  if (cursors_[next.feed].size() < symbols) cursors_[next.feed].resize(symbols);
  cursor& from = cursors_[next.feed][next.value.symbol];
  from.mixed = from.mixed || bound_[next.feed];
  const std::uint64_t seq = next.print.seq;
  const bool in_order = from.line != nullptr && !from.mixed && seq > from.seq;
  const choice chosen = in_order ? follow_own_line(from, next) : search_lines(from, next);

  // Some feeds give one number to several ticks, which then share the fate of the first.
  if (from.line != nullptr && seq == from.seq && chosen.fit == relation::none && (from.passed || !from.mixed)) {
    if (from.passed || seq > from.line->last().seq) {
      out.push_back(next.value);
    } else {
      ++counts_->overlapping;
    }
    return;
  }
  switch (chosen.fit) {
  case relation::none: begin_line(from, next, out); break;
  case relation::ahead: hold(from, *chosen.line, next, out); break;
  case relation::old:
  case relation::copy: skip_copy(from, chosen, next); break;
  case relation::next_late:
  case relation::next:
    chosen.line->pass(next.print, next.since);
    out.push_back(next.value);
    from.move_to(*chosen.line, seq, true);
    pass_successors(*chosen.line, out);
    break;
  }
}

tick_merger::choice tick_merger::follow_own_line(const cursor& from, const arrival& next) {
  sequence_line& own = *from.line;
  for (sequence_line& other : symbols_[next.value.symbol].lines) {
    if (&other == &own || !(own.guessed || other.guessed)) continue;
    const tick_print* const known = other.find(next.print.seq);
    if (known == nullptr) continue;
    if (*known == next.print) return {&other, relation::copy};
    own.guessed = false;
    other.guessed = false;
  }
  const relation fit = own.relate(next.print);
  // A path that is known to lag is believed, whatever its times say.
  if (fit == relation::none && from.proven && own.copied && own.find(next.print.seq) == nullptr)
    return {&own, relation::old};
  return {&own, fit};
}

tick_merger::choice tick_merger::search_lines(const cursor& from, const arrival& next) {
  const tick_print& print = next.print;
  const bool rewinds = from.line != nullptr && !from.mixed;
  choice best;
  for (sequence_line& line : symbols_[next.value.symbol].lines) {
    const bool own = &line == from.line;
    // A publisher goes back to no earlier run, and with no time its new ticks cannot be told from its old.
    if (rewinds && (line.birth() < from.line->birth() || (own && !print.timed()))) continue;
    const relation fit = line.relate(print);
    const bool before_first = fit == relation::old && print.seq < line.first().seq;
    if (before_first && !(rewinds && own) && !line.could_span(print, line.first())) continue;
    const bool has_own = best.line != nullptr && best.line == from.line;
    if (fit > best.fit || (fit == best.fit && !has_own)) best = {&line, fit};
  }
  return best;
}

void tick_merger::skip_copy(cursor& from, const choice& chosen, const arrival& next) {
  sequence_line& line = *chosen.line;
  const std::uint64_t seq = next.print.seq;
  ++counts_->overlapping;
  if (from.line == &line && seq < from.seq) {
    const bool from_the_start = seq <= line.first().seq;
    // Among several publishers, one that begins while another is sending has not restarted.
    if (!from.mixed || (from_the_start && hold_is_over(line.used_at, next.since))) ++counts_->restarts;
    from.mixed = from.mixed || !from_the_start;
  }
  from.move_to(line, seq, false);
  if (chosen.fit != relation::copy) return;
  from.proven = true;
  line.copied = true;
}

void tick_merger::hold(cursor& from, sequence_line& line, arrival next, std::vector<tick>& out) {
  from.move_to(line, next.print.seq, false);
  next.doubtful = from.mixed ? !line.copied : !from.proven;
  line.held.emplace(next.print.seq, next);
  ++held_;
  const bool may_wait = several_paths_ || line.copied;
  if (!may_wait || held_ > most_held_ticks) {
    skip_hole(line, out);
    from.passed = next.print.seq == line.last().seq;
  } else if (!from.mixed) {
    pass_successors(line, out);
  }
  if (held_ > 0) holding_.insert(next.value.symbol);
}

void tick_merger::begin_line(cursor& from, arrival next, std::vector<tick>& out) {
  const tick_print& print = next.print;
  if (from.line != nullptr && print.seq < from.seq) {
    // Among several publishers, a tick that is no later than the rest is another venue's.
    if (!from.mixed || !print.timed() || print.time > from.line->last().time) {
      flush(*from.line, out);
      ++counts_->restarts;
      next.value.after_gap = true;
    }
  } else if (from.line != nullptr && !from.mixed && print.seq - from.seq > 1) {
    mark_gap(next.value, print.seq - from.seq - 1);
  }
  const auto& lines = symbols_[next.value.symbol].lines;
  const auto contradicts = [&print](const sequence_line& line) { return line.find(print.seq) != nullptr; };
  const bool guessed = !lines.empty() && !next.value.after_gap && std::ranges::none_of(lines, contradicts);
  sequence_line& line = add_line(next, out);
  line.guessed = guessed;
  from.move_to(line, print.seq, true);
}

// NOLINTBEGIN(misc-no-recursion): each round leaves fewer ticks held

sequence_line& tick_merger::add_line(const arrival& first, std::vector<tick>& out) {
  constexpr std::size_t remembered_of_one_path = 8;
  constexpr std::size_t remembered_of_several = 128;
  constexpr std::size_t spare_lines = 6;
  const symbol_id symbol = first.value.symbol;
  std::list<sequence_line>& lines = symbols_[symbol].lines;
  lines.emplace_back(first.print, several_paths_ ? remembered_of_several : remembered_of_one_path, ++births_);
  sequence_line& added = lines.back();
  added.used_at = first.since;
  out.push_back(first.value);

  // Of the lines that no feed is on, the longest idle makes room.
  const std::size_t most_lines = several_paths_ ? bound_.size() + spare_lines : 2;
  const auto is_in_use = [&](const sequence_line& line) {
    const auto is_on = [&](const auto& feed) { return symbol < feed.size() && feed[symbol].line == &line; };
    return &line == &added || !line.held.empty() || std::ranges::any_of(cursors_, is_on);
  };
  const auto worth = [&](const sequence_line& line) { return std::pair{is_in_use(line), line.used_at}; };
  while (lines.size() > most_lines) {
    const auto least = std::ranges::min_element(lines, {}, worth);
    if (is_in_use(*least)) break;
    lines.erase(least);
  }
  for (sequence_line& line : lines) line.alone = lines.size() == 1;
  return added;
}

void tick_merger::pass_successors(sequence_line& line, std::vector<tick>& out) {
  while (!line.held.empty()) {
    const arrival& head = line.held.begin()->second;
    if (!line.is_next(head.print.seq)) {
      // A higher number with an earlier time is of another venue.
      const bool overtaken = head.value.kind == tick_kind::price && head.print.time < line.last().time;
      if (head.doubtful && overtaken) part_held(line, out);
      return;
    }
    line.pass(head.print, std::max(head.since, line.used_at));
    out.push_back(head.value);
    line.held.erase(line.held.begin());
    --held_;
  }
}

void tick_merger::part_held(sequence_line& line, std::vector<tick>& out) {
  const arrival head = line.held.begin()->second;
  sequence_line& own = add_line(head, out);
  own.guessed = true;
  line.held.erase(line.held.begin());
  --held_;
  for (auto each = line.held.begin(); each != line.held.end();) {
    const auto moved = each++;
    if (moved->second.feed != head.feed) continue;
    moved->second.doubtful = false;
    own.held.insert(line.held.extract(moved));
  }
  cursor& from = cursors_[head.feed][head.value.symbol];
  if (from.line == &line) from.line = &own;
  pass_successors(own, out);
}

// NOLINTEND(misc-no-recursion)

void tick_merger::skip_hole(sequence_line& line, std::vector<tick>& out) {
  arrival& head = line.held.begin()->second;
  const bool of_a_newcomer = head.doubtful && !cursors_[head.feed][head.value.symbol].mixed;
  if (of_a_newcomer && !line.could_span(line.last(), head.print)) {
    part_held(line, out);
    return;
  }
  mark_gap(head.value, head.print.seq - line.last().seq - 1);
  line.pass(head.print, std::max(head.since, line.used_at));
  out.push_back(head.value);
  line.held.erase(line.held.begin());
  --held_;
  pass_successors(line, out);
}

void tick_merger::flush(sequence_line& line, std::vector<tick>& out) {
  while (!line.held.empty()) skip_hole(line, out);
}

void tick_merger::mark_gap(tick& after, std::uint64_t missing) noexcept {
  ++counts_->gaps;
  counts_->missing += missing;
  after.after_gap = true;
}

void tick_merger::take_split(const tick& split, timestamp now, std::vector<tick>& out) {
  constexpr std::chrono::minutes longest_lag{1};
  if (symbols_.size() <= split.symbol) symbols_.resize(std::size_t{split.symbol} + 1);
  symbol_state& symbol = symbols_[split.symbol];
  const bool dated = split.time != earliest_time;
  const bool same = symbol.last_split.time == split.time && symbol.last_split.price == split.price;
  if (same && (dated || (several_paths_ && now < symbol.split_at + longest_lag))) {
    ++counts_->overlapping;
    return;
  }
  symbol.last_split = split;
  symbol.split_at = now;
  if (!dated) {  // it applies to the next tick, so it must not overtake any
    for (sequence_line& line : symbol.lines) flush(line, out);
  }
  out.push_back(split);
}

void tick_merger::release(timestamp now, std::vector<tick>& out) {
  for (auto symbol = holding_.begin(); symbol != holding_.end();) {
    bool holds = false;
    for (sequence_line& line : symbols_[*symbol].lines) {
      while (!line.held.empty() && hold_is_over(line.held.begin()->second.since, now)) skip_hole(line, out);
      holds = holds || !line.held.empty();
    }
    symbol = holds ? std::next(symbol) : holding_.erase(symbol);
  }
}

void tick_merger::forget(symbol_id symbol) {
  if (symbol < symbols_.size()) symbols_[symbol] = {};
  for (std::vector<cursor>& feed : cursors_) {
    if (symbol < feed.size()) feed[symbol] = {};
  }
}

}  // namespace tickfit
