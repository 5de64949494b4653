#include "adapters/input/byte_mask.hpp"
#include "adapters/input/flat_numbers.hpp"
#include "adapters/input/json_fields.hpp"

#include <doctest/doctest.h>

namespace tickfit {
namespace {

TEST_CASE("the short cut agrees with the general parser on every record one edit away from a usual tick") {
  flat_numbers flat;
  json_fields general;
  for (const std::string_view key : {"time", "price", "seq"}) flat.want(key, general.want(key));
  std::size_t taken = 0;
  const auto agrees = [&](const std::string& record) {
    // A leading blank makes json_fields decline its own short cut.
    const std::string padded = ' ' + record + std::string(record_padding, '7');
    std::vector<std::string_view> fields(4);
    if (!flat.read(std::string_view{padded}.substr(1, record.size()), fields)) return true;
    ++taken;
    return general.read({padded.data(), record.size() + 1}) &&
           std::ranges::equal(fields, std::span{general.fields(), 4});
  };
  for (const std::string usual :
       {R"({"time":1767261600125000000,"price":-1.10432,"seq":81})", R"({"price": 1.5, "time": 12, "price": 2})"}) {
    const std::size_t before = taken;
    CHECK(agrees(usual));
    CHECK(taken == before + 1);
    for (std::size_t at = 0; at <= usual.size(); ++at) {
      bool all = agrees(std::string(usual).erase(at, 1)) && agrees(usual.substr(0, at) + '}');
      for (int code = 0; code < 256; ++code) {
        for (const std::size_t replaced : {0U, 1U})
          all = all && agrees(std::string(usual).replace(at, replaced, 1, static_cast<char>(code)));
      }
      CHECK_MESSAGE(all, usual, " at ", at);
    }
  }
}

}  // namespace
}  // namespace tickfit
