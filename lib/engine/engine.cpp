#include "tickfit/engine/engine.hpp"

#include "engine/router.hpp"

namespace tickfit {

tick_counts tick_counts::operator-(const tick_counts& earlier) const noexcept {
  return {ticks - earlier.ticks,         late - earlier.late,         repeated - earlier.repeated,
          wild_time - earlier.wild_time, invalid - earlier.invalid,   nonpositive - earlier.nonpositive,
          closed - earlier.closed,       unwanted - earlier.unwanted, refused - earlier.refused};
}

engine::engine(engine_settings settings, estimate_sink& sink, series_lanes* lanes)
    : router_(std::make_unique<router>(std::move(settings), sink, lanes)) {}
engine::~engine() = default;
engine::engine(engine&&) noexcept = default;
engine& engine::operator=(engine&&) noexcept = default;

symbol_id engine::symbol(std::string_view name) {
  return router_->symbol(name);
}

void engine::push(std::span<const tick> ticks) {
  router_->push(ticks);
}

void engine::mark_gap() {
  router_->tell_all(series_task::action::mark_gap);
}

void engine::restate() {
  router_->tell_all(series_task::action::restate);
}

void engine::describe(std::size_t series_index) {
  router_->tell(series_index, series_task::action::describe);
}

void engine::retire(std::string_view symbol) {
  router_->retire(symbol);
}

void engine::reconfigure(engine_settings settings) {
  router_->reconfigure(std::move(settings));
}

void engine::finish() {
  router_->finish();
}

tick_counts engine::counts() const noexcept {
  return router_->counts();
}

std::vector<std::string> engine::symbol_names() const {
  return router_->symbol_names();
}

std::size_t engine::series_count() const noexcept {
  return router_->series_count();
}

}  // namespace tickfit
