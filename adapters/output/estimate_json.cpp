#include "adapters/output/estimate_json.hpp"

#include "adapters/text/percent_escape.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/bus/topics.hpp"

namespace tickfit {
namespace {

void append_quantity(std::string& out, const quantity& number) {
  const auto part = [&out](std::string_view key, std::optional<double> value) {
    if (value) append_number(out.append(key), *value);
  };
  part("{\"value\":", number.value);
  part(",\"se\":", number.se);
  part(",\"low\":", number.low);
  part(",\"high\":", number.high);
  out += '}';
}

class json_curves final : public curve_sink {
public:
  explicit json_curves(std::string& out) : out_(&out) {}

  void begin_curve(std::string_view name) override {
    append_key(*out_, name);
    *out_ += "{}";
  }

  void column(std::string_view name, std::span<const double> values) override {
    out_->pop_back();
    append_key(*out_, name);
    *out_ += '[';
    for (const double value : values) {
      separate(*out_);
      append_number(*out_, value);
    }
    *out_ += "]}";
  }

private:
  std::string* out_;
};

}  // namespace

void append_estimate_topic(std::string& out, std::string_view fit, std::string_view series) {
  out.append(topics::estimate).append(fit).append(1, '.');
  append_percent_escaped(out, series);
  out += ' ';
}

void append_estimate(std::string& out, const solve_result& solve, const estimate& result, bool with_curves) {
  append_json_string(out.append(R"({"v":1,"series":)"), solve.series);
  for (const std::string& leg : solve.legs)
    append_json_string(out.append(&leg == solve.legs.data() ? R"(,"legs":[)" : ","), leg);
  if (!solve.legs.empty()) out += ']';
  out.append(R"(,"fit":")").append(result.fit->name);
  append_integer(out.append(R"(","seq":)"), static_cast<std::int64_t>(solve.seq));
  append_time(out.append(R"(,"time":")"), solve.time);
  append_time(out.append(R"(","as_of":")"), solve.as_of);
  out.append(R"(","status":")").append(name(result.status));
  if (result.verdict != verdict::none) out.append(R"(","verdict":")").append(name(result.verdict));
  append_integer(out.append(R"(","n":)"), static_cast<std::int64_t>(result.n));
  append_json_string(out.append(R"(,"unit":)"), solve.unit);
  out += R"(,"flags":[)";
  result.flags.for_each([&out](flag raised) {
    separate(out);
    append_json_string(out, name(raised));
  });
  out += R"(],"params":{)";
  for (std::size_t i = 0; i < result.parameters.size(); ++i) {
    if (const parameter& value = result.parameters[i]) {
      append_key(out, result.declared[i].name);
      append_quantity(out, *value);
    }
  }
  if (!solve.hedge.legs.empty()) {
    out += R"(},"hedge":{"ratios":{)";
    for (std::size_t i = 0; i < solve.hedge.legs.size(); ++i) {
      separate(out);
      append_json_string(out, solve.hedge.legs[i]);
      append_number(out += ':', solve.hedge.ratios[i]);
    }
    append_number(out.append(R"(},"offset":)"), solve.hedge.offset);
  }
  if (with_curves) {
    json_curves curves(out.append(R"(},"curves":{)"));
    result.write_curves(curves);
  }
  out += "}}";
}

}  // namespace tickfit
