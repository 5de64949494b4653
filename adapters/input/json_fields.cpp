#include "adapters/input/json_fields.hpp"

#include "adapters/input/flat_numbers.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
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
  std::vector<std::size_t> own_fields = {};  // of the root or a *: those below it, but not below another *

  [[nodiscard]] const path_node* child(std::string_view name) const noexcept {
    const auto found = std::ranges::find(children, name, &path_node::key);
    return found == children.end() ? nullptr : &*found;
  }
};

constexpr std::string_view every_element = "*";

/// Python writes these, though JSON has no such numbers.
bool is_non_finite(std::string_view token) noexcept {
  return token.starts_with("NaN") || token.starts_with("Infinity") || token.starts_with("-Infinity");
}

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
    path_node* owner = node;
    for (bool more = true, is_pointer = consume(pointer, "/"); more;) {
      const std::size_t end = is_pointer ? pointer.find('/') : std::string_view::npos;
      const std::string key = is_pointer ? unescaped_token(pointer.substr(0, end)) : std::string(pointer);
      const auto found = std::ranges::find(node->children, key, &path_node::key);
      node = found != node->children.end() ? &*found : &node->children.emplace_back(path_node{key, 0, {}});
      if (key == every_element) owner = node;
      more = end != std::string_view::npos;
      if (more) pointer.remove_prefix(end + 1);
    }
    if (node->field == 0) {
      node->field = fields_.size();
      fields_.emplace_back();
      owner->own_fields.push_back(node->field);
      if (root_.child(node->key) == node && node->key != envelope_) flat_.want(node->key, node->field);
    }
    return node->field;
  }

  bool read(std::string_view record) {
    std::fill(fields_.begin() + 1, fields_.end(), std::string_view{});
    elements_.clear();
    if (flat_.read(record, fields_)) return true;
    if (!walk_record(record, &root_)) return false;
    if (!elements_.empty()) hand_down(root_, 0);
    return true;
  }

  [[nodiscard]] std::string_view* fields() noexcept { return fields_.data(); }
  [[nodiscard]] std::size_t elements() const noexcept { return elements_.size() / fields_.size(); }
  void move_to(std::size_t element) noexcept {
    std::copy_n(&elements_[element * fields_.size()], fields_.size(), fields_.begin());
  }

  std::vector<std::string> pointers_in(std::string_view record) {
    const std::string padded = std::string(record) + std::string(record_padding, ' ');
    std::vector<std::string> pointers;
    pointers_ = &pointers;
    path_.clear();
    if (!walk_record({padded.data(), record.size()}, nullptr)) pointers.clear();
    pointers_ = nullptr;
    std::ranges::stable_sort(pointers, {}, [](const std::string& each) { return std::ranges::count(each, '/'); });
    return pointers;
  }

private:
  bool walk_record(std::string_view record, const path_node* node) {
    simdjson::ondemand::document document;
    simdjson::ondemand::value root;
    return parser_.iterate(record, record.size() + record_padding).get(document) == simdjson::SUCCESS &&
           document.get_value().get(root) == simdjson::SUCCESS && closes(record) && walk(root, node, 1) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  /// Moves a node's own values into the elements that have been found within it, which start at `first`.
  void hand_down(const path_node& node, std::size_t first) {
    for (std::size_t start = first; start < elements_.size(); start += fields_.size()) {
      for (const std::size_t field : node.own_fields) elements_[start + field] = fields_[field];
    }
    for (const std::size_t field : node.own_fields) fields_[field] = {};
  }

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
    const bool known = value.type().get(type) == simdjson::SUCCESS;
    if ((!known || type == json_type::number) && is_non_finite(value.raw_json_token())) [[unlikely]] {
      if (node != nullptr && node->field != 0) fields_[node->field] = value.raw_json_token().substr(0, 0);
      note_pointer();
      return true;
    }
    if (!known) return false;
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
    note_pointer();
    return valid;
  }

  void note_pointer() {
    constexpr std::size_t most = 256;
    if (pointers_ != nullptr && pointers_->size() < most) pointers_->push_back(path_);
  }

  /// Walks a member or an element while pointers are being listed.
  bool list_below(simdjson::ondemand::value value, const std::string& token, std::size_t depth) {
    const std::size_t length = path_.size();
    if (depth > 1 || envelope_.empty() || token != envelope_) path_.append(1, '/').append(token);
    const bool valid = walk(value, nullptr, depth + 1);
    path_.resize(length);
    return valid;
  }

  bool walk_element(simdjson::ondemand::value value, const path_node& each, std::size_t depth) {
    constexpr std::size_t most_values = 8'000'000;
    const std::size_t first = elements_.size();
    if (!walk(value, &each, depth + 1) || first > most_values) return false;
    if (elements_.size() == first) elements_.resize(first + fields_.size());
    hand_down(each, first);
    return true;
  }

  bool walk_object(simdjson::ondemand::value value, const path_node* node, std::size_t depth) {
    simdjson::ondemand::object object;
    if (value.get_object().get(object) != simdjson::SUCCESS) return false;
    for (auto member : object) {
      std::string_view key;
      simdjson::ondemand::value inner;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS || member.value().get(inner) != simdjson::SUCCESS)
        return false;
      if (pointers_ != nullptr ? !list_below(inner, escaped_token(key), depth)
                               : !walk(inner, node_below(node, key, depth), depth + 1))
        return false;
    }
    return true;
  }

  bool walk_array(simdjson::ondemand::value value, const path_node* node, std::size_t depth) {
    simdjson::ondemand::array array;
    if (value.get_array().get(array) != simdjson::SUCCESS) return false;
    const bool indexed = node != nullptr && !node->children.empty();
    const path_node* const each = indexed ? node->child(every_element) : nullptr;
    constexpr std::size_t most_listed = 16;
    std::size_t index = 0;
    for (auto element : array) {
      simdjson::ondemand::value inner;
      if (element.get(inner) != simdjson::SUCCESS) return false;
      bool valid = true;
      if (pointers_ != nullptr) {
        valid = index >= most_listed || list_below(inner, std::to_string(index), depth);
      } else if (each != nullptr) {
        valid = walk_element(inner, *each, depth);
      } else {
        valid = walk(inner, indexed ? node->child(std::to_string(index)) : nullptr, depth + 1);
      }
      if (!valid) return false;
      ++index;
    }
    return true;
  }

  // NOLINTEND(misc-no-recursion)

  std::string envelope_;
  flat_numbers flat_;
  simdjson::ondemand::parser parser_;
  path_node root_;
  std::vector<std::string_view> fields_{1};
  std::vector<std::string_view> elements_;        // a copy of `fields_` for each
  std::vector<std::string>* pointers_ = nullptr;  // null unless they are being listed
  std::string path_;                              // of the value that is being listed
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

std::size_t json_fields::elements() const noexcept {
  return walker_->elements();
}

void json_fields::move_to(std::size_t element) noexcept {
  walker_->move_to(element);
}

std::vector<std::string> json_fields::pointers_in(std::string_view record) {
  return walker_->pointers_in(record);
}

}  // namespace tickfit
