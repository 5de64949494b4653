#include "adapters/output/estimate_writers.hpp"

#include "adapters/output/alert_list.hpp"
#include "adapters/output/estimate_table.hpp"
#include "adapters/wire/alert_message.hpp"
#include "adapters/wire/estimate_message.hpp"

namespace tickfit {
namespace {

class jsonl_writer final : public estimate_writer {
public:
  jsonl_writer(output_file& out, bool with_curves, bool with_closing)
      : out_(&out), with_curves_(with_curves), with_closing_(with_closing) {}

  void take(const solve_result& solve) override {
    if (!with_closing_ && solve.estimates.front().flags.has(flag::closing)) return;
    for (const estimate& each : solve.estimates) {
      append_estimate(out_->buffer(), solve, each, with_curves_);
      out_->buffer() += '\n';
    }
    out_->spill();
  }

private:
  output_file* out_;
  bool with_curves_;
  bool with_closing_;
};

class table_writer final : public estimate_writer {
public:
  explicit table_writer(output_file& out) : out_(&out) {}

  void take(const solve_result& solve) override {
    for (const estimate& each : solve.estimates) {
      if (!each.flags.has(flag::closing)) return;
      std::string payload;
      append_estimate(payload, solve, each, false);
      table_.update(payload);
    }
  }

  void alerted(const alert& change) override {
    std::string payload;
    append_alert(payload, change);
    alerts_.add(payload);
  }

  void finish() override { out_->buffer() += table_.render() + alerts_.render(); }

private:
  output_file* out_;
  estimate_table table_;
  alert_list alerts_{10};
};

class alert_log final : public estimate_writer {
public:
  explicit alert_log(output_file& out) : out_(&out) {}

  void take(const solve_result& /*solve*/) override {}

  void alerted(const alert& change) override {
    append_alert(out_->buffer(), change);
    out_->buffer() += '\n';
    out_->spill();
  }

private:
  output_file* out_;
};

}  // namespace

std::unique_ptr<estimate_writer> make_jsonl_writer(output_file& out, bool with_curves, bool with_closing) {
  return std::make_unique<jsonl_writer>(out, with_curves, with_closing);
}

std::unique_ptr<estimate_writer> make_alert_log(output_file& out) {
  return std::make_unique<alert_log>(out);
}

std::unique_ptr<estimate_writer> make_table_writer(output_file& out) {
  return std::make_unique<table_writer>(out);
}

}  // namespace tickfit
