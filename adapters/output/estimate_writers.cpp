#include "adapters/output/estimate_writers.hpp"

#include "adapters/output/alert_list.hpp"
#include "adapters/output/estimate_table.hpp"
#include "adapters/output/alert_json.hpp"
#include "adapters/output/estimate_json.hpp"
#include "adapters/text/json_text.hpp"

namespace tickfit {
namespace {

/// Lines of JSON objects, to each of which the tags are added.
class json_lines {
public:
  json_lines(text_output& out, const sweep_tags& tags) : out_(&out) {
    for (const auto& [key, value] : tags) {
      append_json_string(ending_.append(ending_.empty() ? R"(,"sweep":{)" : ","), key);
      append_json_string(ending_ += ':', value);
    }
    ending_ += tags.empty() ? "}\n" : "}}\n";
  }

  [[nodiscard]] std::string& line() noexcept { return out_->buffer(); }

  void end_line() {
    line().pop_back();
    line() += ending_;
    out_->spill();
  }

private:
  text_output* out_;
  std::string ending_;
};

class jsonl_writer final : public estimate_writer {
public:
  jsonl_writer(json_lines out, bool with_curves, bool with_closing)
      : out_(std::move(out)), with_curves_(with_curves), with_closing_(with_closing) {}

  void take(const solve_result& solve) override {
    if (!with_closing_ && solve.estimates.front().flags.has(flag::closing)) return;
    for (const estimate& each : solve.estimates) {
      append_estimate(out_.line(), solve, each, with_curves_);
      out_.end_line();
    }
  }

private:
  json_lines out_;
  bool with_curves_;
  bool with_closing_;
};

class table_writer final : public estimate_writer {
public:
  table_writer(text_output& out, std::string heading) : out_(&out), heading_(std::move(heading)) {}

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

  void finish() override { out_->buffer() += heading_ + table_.render() + alerts_.render(); }

private:
  text_output* out_;
  std::string heading_;
  estimate_table table_;
  alert_list alerts_{10};
};

class alert_log final : public estimate_writer {
public:
  explicit alert_log(json_lines out) : out_(std::move(out)) {}

  void take(const solve_result& /*solve*/) override {}

  void alerted(const alert& change) override {
    append_alert(out_.line(), change);
    out_.end_line();
  }

private:
  json_lines out_;
};

}  // namespace

std::unique_ptr<estimate_writer> make_jsonl_writer(text_output& out, const sweep_tags& tags, bool with_curves,
                                                   bool with_closing) {
  return std::make_unique<jsonl_writer>(json_lines(out, tags), with_curves, with_closing);
}

std::unique_ptr<estimate_writer> make_alert_log(text_output& out, const sweep_tags& tags) {
  return std::make_unique<alert_log>(json_lines(out, tags));
}

std::unique_ptr<estimate_writer> make_table_writer(text_output& out, std::string heading) {
  return std::make_unique<table_writer>(out, std::move(heading));
}

}  // namespace tickfit
