#include "daemon/web/token_gate.hpp"

#include "adapters/bus/secret_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tickfit {
namespace {

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw data_error("the system gives no random bytes for a token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// Its time depends on the lengths alone.
bool is_the_token(std::string_view given, std::string_view token) noexcept {
  if (token.empty() || given.size() != token.size()) return false;
  volatile unsigned difference = 0;
  for (std::size_t at = 0; at < token.size(); ++at)
    difference = difference | static_cast<unsigned char>(given[at] ^ token[at]);
  return difference == 0;
}

/// Whether one of the pairs between separators is `name`=`token`.
bool lists_token(std::string_view pairs, char separator, std::string_view name, std::string_view token) {
  for (std::size_t end = 0; end != std::string_view::npos; pairs.remove_prefix(end + 1)) {
    end = pairs.find(separator);
    std::string_view pair = trimmed(pairs.substr(0, end));
    if (consume(pair, name) && consume(pair, "=") && is_the_token(pair, token)) return true;
  }
  return false;
}

bool bears_token(std::string_view authorization, std::string_view token) {
  constexpr std::string_view scheme = "bearer ";
  return lower_case(authorization.substr(0, scheme.size())) == scheme &&
         is_the_token(trimmed(authorization.substr(scheme.size())), token);
}

/// A browser shares cookies between the ports of a host, so each daemon needs a name of its own.
std::string cookie_name(std::string_view host) {
  const std::string_view port = host.substr(host.rfind(':') + 1);
  return fmt::format("tickfit{}", std::ranges::all_of(port, is_digit) ? port : "");
}

}  // namespace

std::string read_or_make_token(const std::string& path) {
  constexpr std::size_t shortest = 16;
  constexpr std::size_t longest = 256;
  if (std::error_code absent; !std::filesystem::exists(path, absent))
    write_new_file(path, random_token() + '\n', S_IRUSR | S_IWUSR);
  std::string token = read_secret_line(path, "token");
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; };
  if (token.size() < shortest || token.size() > longest || !std::ranges::all_of(token, is_plain))
    throw usage_error(printable(path) + ": a token is 16 to 256 letters, digits, - and _");
  return token;
}

http_site behind_token(http_site site, std::string token) {
  site.handler = [serve = std::move(site.handler), token = std::move(token)](const http_request& request) {
    if (request.path == "/healthz" || request.path == "/metrics") return serve(request);
    const std::string cookie = cookie_name(request.host);
    const bool in_query = lists_token(request.query, '&', "token", token);
    if (in_query && request.path == "/") {  // The redirect takes the token out of the address bar.
      return http_response{
          .status = 303,
          .headers = {{"Location", "./"}, {"Set-Cookie", fmt::format("{}={}; HttpOnly; SameSite=Lax", cookie, token)}}};
    }
    if (in_query || bears_token(request.authorization, token) || lists_token(request.cookies, ';', cookie, token))
      return serve(request);
    return http_response{.status = 401,
                         .body = "This needs the token, whose file the daemon's log names. Open /?token=TOKEN, or send "
                                 "the header Authorization: Bearer TOKEN.\n",
                         .headers = {{"WWW-Authenticate", "Bearer"}}};
  };
  return site;
}

}  // namespace tickfit
