#pragma once
#include "tickfit/core/tick.hpp"

#include <climits>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

class setting_list;
struct input_traits;
struct series_settings;

/// A value given for a key. Each reader throws a usage_error that names the origin, the value and the
/// nearest valid one.
struct setting {
  std::string key;
  std::string value;
  std::string origin;       ///< for messages: "--window", or "market.toml:3: window"
  std::string folder = {};  ///< of the file that it stands in
  bool listed = false;      ///< an item of a TOML list, in which a comma is text
  bool is_flag = false;     ///< a flag wins over every table of a config

  /// A piece of the value, to be read by itself.
  [[nodiscard]] setting part(std::string_view text) const { return {key, std::string(text), origin}; }
  [[noreturn]] void refuse(std::string_view why) const;

  /// A decimal number or a fraction such as 1/252, within [least, most].
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] duration length(duration least, duration most) const;
  [[nodiscard]] bool on() const;
  [[nodiscard]] std::chrono::sys_days date() const;
  /// A date, a date and time, or an epoch number; `zone` is that of one with no offset.
  [[nodiscard]] timestamp time(const std::string& zone) const;
  /// Such as 500MB or 16GiB.
  [[nodiscard]] std::uint64_t bytes(std::uint64_t least) const;
  [[nodiscard]] std::string zone_name() const;
  /// A relative path starts from `folder`.
  [[nodiscard]] std::string path() const;
  /// The value's index among `words`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> words) const;
};

/// Who takes a setting, and what is done with it: a set of these bits.
namespace scope {
enum bit : std::uint32_t {
  config = 1U << 0U,  ///< the top level of a config file
  layout_file = 1U << 1U,
  records_table = 1U << 2U,
  inputs_table = 1U << 3U,
  feeds_table = 1U << 4U,
  series_table = 1U << 5U,
  groups_table = 1U << 6U,
  spreads_table = 1U << 7U,
  python_fit = 1U << 8U,
  python_engine = 1U << 9U,
  python_replay = 1U << 10U,
  journal = 1U << 11U,  ///< it shapes estimates, so a journal keeps it
  sweep = 1U << 12U,
  restart = 1U << 13U,      ///< a reload cannot change it
  load_daemon = 1U << 14U,  ///< `latency` passes it on to the daemon that it starts
  load_flag = 1U << 15U,    ///< `latency --daemon` takes it
  output_file = 1U << 16U,  ///< it names a file that a replay writes
  list = 1U << 17U,         ///< it may be repeated, or be a TOML list
  several = 1U << 18U,      ///< its flag takes all the values that follow it
};
}  // namespace scope

/// A kind of table in a config file that holds settings of its own.
struct table_kind {
  std::string_view name;
  bool named;            ///< headed [name.NAME], rather than [[name]]
  std::uint32_t takes;   ///< the scope of its keys
  std::uint32_t within;  ///< where it may stand
};

/// Keys that the same commands take as flags, with the scope that they have unless they say otherwise.
struct key_group {
  std::string_view name;
  std::uint32_t scope = scope::config;
  std::string_view heading = "Options";  ///< in --help

  [[nodiscard]] constexpr key_group with(std::uint32_t more) const { return {name, scope | more, heading}; }
  [[nodiscard]] constexpr key_group without(std::uint32_t less) const { return {name, scope & ~less, heading}; }
};

/// What every setting has.
struct key_spec {
  key_group group;
  /// The TOML key and the Python keyword. "table.name" stands in that table of the file, and its flag is --name.
  std::string name;
  std::string_view value_name = {};  ///< in --help; empty for a switch
  std::string_view help = {};        ///< {} stands for the default; the manual describes the keys with no flag
  std::string usual = {};            ///< the default, as a user would write it

  [[nodiscard]] std::string flag() const;
  [[nodiscard]] bool in(std::uint32_t scopes) const noexcept { return (group.scope & scopes) != 0; }
};

using series_reader = void(const setting_list& config, const input_traits& input, series_settings& settings);
/// Gives the flags that have this effect whatever the input, each after a space; none for a default.
using series_printer = std::string(const series_settings& settings);

/// How a setting gets into `series_settings`, and back into the flags that commands print.
struct series_binding {
  std::function<series_reader> read = {};  ///< called in the order of the descriptors
  std::function<series_printer> print = {};
  int print_rank = INT_MAX;
};

/// The descriptor of one setting. Making one adds it to `all_keys()`, so only `key_table` makes them.
struct any_key : key_spec {
  explicit any_key(key_spec spec, series_binding to_series = {});
  any_key(const any_key&) = delete;
  any_key& operator=(const any_key&) = delete;

  series_binding binding;
};

/// Turns text into a value, or refuses it.
template <class Value> using value_reader = std::function<Value(const setting&)>;

template <class Value> struct typed_key : any_key {
  typed_key(key_spec spec, value_reader<Value> reader) : any_key(std::move(spec)), read(std::move(reader)) {}

  value_reader<Value> read;
};

using count_key = typed_key<std::uint64_t>;
using number_key = typed_key<double>;
using length_key = typed_key<duration>;
using choice_key = typed_key<std::size_t>;

struct text_key : typed_key<std::string> {
  explicit text_key(key_spec spec, value_reader<std::string> reader = &setting::value)
      : typed_key(std::move(spec), std::move(reader)) {}
};

struct switch_key : typed_key<bool> {
  explicit switch_key(key_spec spec) : typed_key(std::move(spec), &setting::on) {}
};

/// A count of steps from `least` to `most`, given as one or as a length of time.
struct steps_key : any_key {
  steps_key(key_spec spec, std::size_t fewest, std::size_t largest, series_binding to_series = {})
      : any_key(std::move(spec), std::move(to_series)), least(fewest), most(largest) {}

  [[nodiscard]] std::size_t read(const setting& text, std::optional<duration> step) const;

  std::size_t least;
  std::size_t most;
};

}  // namespace tickfit
