#include "adapters/input/json_fields.hpp"

#include "adapters/input/flat_numbers.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <deque>
#include <simdjson.h>
#include <vector>

namespace tickfit {
namespace {

static_assert(record_padding >= simdjson::SIMDJSON_PADDING);

/// The wanted pointers, as a tree.
struct path_node {
  std::string key;
  std::size_t field = 0;  // 0 if the value itself is not wanted
  std::vector<path_node> children;

  [[nodiscard]] const path_node* child(std::string_view name) const noexcept {
    const auto found = std::ranges::find(children, name, &path_node::key);
    return found == children.end() ? nullptr : &*found;
  }
};

std::string unescaped_token(std::string_view token) {
  std::string key;
  while (!token.empty()) {
    if (consume(token, "~1")) {
      key += '/';
    } else if (consume(token, "~0")) {
      key += '~';
    } else {
      key += token.front();
      token.remove_prefix(1);
    }
  }
  return key;
}

std::string escaped_token(std::string_view key) {
  std::string token;
  for (const char c : key) token += c == '/' ? "~1" : c == '~' ? "~0" : std::string(1, c);
  return token;
}

}  // namespace

class json_fields::walker {
public:
  explicit walker(std::string envelope) : envelope_(std::move(envelope)) {}

  std::size_t want(std::string_view pointer) {
    path_node* node = &root_;
    for (bool more = true, is_pointer = consume(pointer, "/"); more;) {
      const std::size_t end = is_pointer ? pointer.find('/') : std::string_view::npos;
      const std::string key = is_pointer ? unescaped_token(pointer.substr(0, end)) : std::string(pointer);
      const auto found = std::ranges::find(node->children, key, &path_node::key);
      node = found != node->children.end() ? &*found : &node->children.emplace_back(path_node{key, 0, {}});
      more = end != std::string_view::npos;
      if (more) pointer.remove_prefix(end + 1);
    }
    if (node->field == 0) {
      node->field = fields_.size();
      fields_.emplace_back();
      if (root_.child(node->key) == node && node->key != envelope_) flat_.want(node->key, node->field);
    }
    return node->field;
  }

  bool read(std::string_view record) {
    std::fill(fields_.begin() + 1, fields_.end(), std::string_view{});
    if (flat_.read(record, fields_)) return true;
    simdjson::ondemand::document document;
    simdjson::ondemand::value root;
    return parser_.iterate(record, record.size() + record_padding).get(document) == simdjson::SUCCESS &&
           document.get_value().get(root) == simdjson::SUCCESS && closes(record) && walk(root, &root_, 1) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  [[nodiscard]] std::string_view* fields() noexcept { return fields_.data(); }

private:
  /// The parser trusts the outermost bracket to be closed, and would otherwise read past the end.
  static bool closes(std::string_view record) noexcept {
    constexpr std::string_view blank = " \t\r\n";
    const char first = record[record.find_first_not_of(blank)];
    const char last = record[record.find_last_not_of(blank)];
    return (first == '{' && last == '}') || (first == '[' && last == ']');
  }

  [[nodiscard]] const path_node* node_below(const path_node* node, std::string_view key,
                                            std::size_t depth) const noexcept {
    if (depth == 1 && !envelope_.empty() && key == envelope_) return &root_;
    return node != nullptr ? node->child(key) : nullptr;
  }

  // NOLINTBEGIN(misc-no-recursion): bounded by max_json_depth

  /// `node` is null below a value that nothing is wanted from.
  bool walk(simdjson::ondemand::value value, const path_node* node, std::size_t depth) {
    using simdjson::ondemand::json_type;
    json_type type{};
    if (value.type().get(type) != simdjson::SUCCESS) return false;
    const bool wanted = node != nullptr && node->field != 0;
    if (type == json_type::object || type == json_type::array) {
      if (wanted) fields_[node->field] = value.raw_json_token().substr(0, 1);  // no number, time or name
      return depth <= max_json_depth &&
             (type == json_type::object ? walk_object(value, node, depth) : walk_array(value, node, depth));
    }
    std::string_view text = value.raw_json_token();
    bool valid = true;
    if (type == json_type::string) {
      valid = value.get_string().get(text) == simdjson::SUCCESS;
    } else {
      while (text.back() <= ' ' && text.size() > 1) text.remove_suffix(1);
      if (type == json_type::number) {
        valid = wanted || value.get_double().error() == simdjson::SUCCESS;  // the caller reads a wanted one
      } else {
        valid = text == "true" || text == "false" || text == "null";
      }
    }
    if (wanted) fields_[node->field] = type == json_type::null ? text.substr(0, 0) : text;
    return valid;
  }

  bool walk_object(simdjson::ondemand::value value, const path_node* node, std::size_t depth) {
    simdjson::ondemand::object object;
    if (value.get_object().get(object) != simdjson::SUCCESS) return false;
    for (auto member : object) {
      std::string_view key;
      simdjson::ondemand::value inner;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS || member.value().get(inner) != simdjson::SUCCESS ||
          !walk(inner, node_below(node, key, depth), depth + 1)) {
        return false;
      }
    }
    return true;
  }

  bool walk_array(simdjson::ondemand::value value, const path_node* node, std::size_t depth) {
    simdjson::ondemand::array array;
    if (value.get_array().get(array) != simdjson::SUCCESS) return false;
    const bool indexed = node != nullptr && !node->children.empty();
    std::size_t index = 0;
    for (auto element : array) {
      simdjson::ondemand::value inner;
      if (element.get(inner) != simdjson::SUCCESS ||
          !walk(inner, indexed ? node->child(std::to_string(index++)) : nullptr, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  // NOLINTEND(misc-no-recursion)

  std::string envelope_;
  flat_numbers flat_;
  simdjson::ondemand::parser parser_;
  path_node root_;
  std::vector<std::string_view> fields_{1};
};

json_fields::json_fields(std::string envelope) : walker_(std::make_unique<walker>(std::move(envelope))) {}
json_fields::~json_fields() = default;

std::size_t json_fields::want(std::string_view pointer) {
  return walker_->want(pointer);
}

bool json_fields::read(std::string_view padded_record) {
  return walker_->read(padded_record);
}

std::string_view* json_fields::fields() noexcept {
  return walker_->fields();
}

std::vector<std::string> json_fields::pointers_in(std::string_view record) {
  constexpr std::size_t most = 256;
  std::vector<std::string> pointers;
  simdjson::dom::parser parser;
  std::deque<std::pair<std::string, simdjson::dom::element>> unseen(1);
  if (parser.parse(record.data(), record.size()).get(unseen.front().second) != simdjson::SUCCESS) return pointers;
  for (std::size_t seen = 0; !unseen.empty() && seen < most; unseen.pop_front(), ++seen) {
    const auto& [pointer, value] = unseen.front();
    simdjson::dom::object object;
    simdjson::dom::array array;
    if (value.get(object) == simdjson::SUCCESS) {
      for (auto member = object.begin(); member != object.end() && unseen.size() < most; ++member)
        unseen.emplace_back(pointer + '/' + escaped_token(member.key()), member.value());
    } else if (value.get(array) == simdjson::SUCCESS) {
      std::size_t index = 0;
      for (auto item = array.begin(); item != array.end() && unseen.size() < most; ++item)
        unseen.emplace_back(pointer + '/' + std::to_string(index++), *item);
    } else if (!pointer.empty()) {
      pointers.push_back(pointer);
    }
  }
  return pointers;
}

}  // namespace tickfit
