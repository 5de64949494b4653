#include "adapters/bus/webhook_client.hpp"

#include "adapters/bus/host_address.hpp"
#include "adapters/bus/secret_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <curl/curl.h>
#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

/// Empty if it is not an HTTP or HTTPS address.
std::string host_of_url(const std::string& url) {
  const std::string lower = lower_case(url);
  if (!lower.starts_with("http://") && !lower.starts_with("https://")) return {};
  if (url.find('\0') != std::string::npos) return {};
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  char* found = nullptr;
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
  if (curl_url_get(parts.get(), CURLUPART_HOST, &found, 0) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> host(found, curl_free);
  return host.get();
}

std::size_t discard_answer(char* /*bytes*/, std::size_t size, std::size_t count, void* /*unused*/) {
  return size * count;
}

post_outcome outcome_of_answer(CURL* request) {
  constexpr long timed_out = 408;
  constexpr long too_many = 429;
  long status = 0;
  curl_off_t wait_seconds = 0;
  curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(request, CURLINFO_RETRY_AFTER, &wait_seconds);
  if (status / 100 == 2) return {};
  return {fmt::format("the server answered {}", status), status / 100 == 5 || status == timed_out || status == too_many,
          std::chrono::seconds{wait_seconds}};
}

}  // namespace

std::string resolve_webhook_url(const setting_list& config) {
  const setting* const direct = config.find(keys().notify);
  const setting* const file = config.find(keys().notify_file);
  if (direct == nullptr && file == nullptr) return {};
  if (direct != nullptr && file != nullptr && direct->is_flag == file->is_flag)
    throw usage_error("give --notify or --notify-file, but not both");
  const bool from_file = direct == nullptr || (file != nullptr && file->is_flag);
  if (std::error_code absent; from_file && !std::filesystem::exists(file->path(), absent))
    throw usage_error(file->origin + " names no file; give the file that holds the URL, never the URL itself");
  std::string url = from_file ? read_secret_line(file->path(), "secret URL") : direct->value;
  if (host_of_url(url).empty())
    throw usage_error((from_file ? file : direct)->origin + " must give an address of HTTP or HTTPS");
  return url;
}

webhook_client::webhook_client(const std::string& url) {
  constexpr long patience_seconds = 10;
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  curl_slist* const headers = curl_slist_append(nullptr, "Content-Type: application/json");
  headers_.reset(headers, curl_slist_free_all);
  request_.reset(curl_easy_init(), curl_easy_cleanup);
  transfers_.reset(curl_multi_init(), curl_multi_cleanup);
  if (started != CURLE_OK || !headers_ || !request_ || !transfers_) throw data_error("libcurl cannot start");
  CURL* const request = request_.get();
  curl_easy_setopt(request, CURLOPT_URL, url.c_str());
  curl_easy_setopt(request, CURLOPT_HTTPHEADER, curl_slist_append(headers, "Expect:"));
  curl_easy_setopt(request, CURLOPT_USERAGENT, "tickfit");
  curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, discard_answer);
  curl_easy_setopt(request, CURLOPT_TIMEOUT, patience_seconds);
  curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);  // or giving up would wait for a look-up of the name
  if (const std::string host = host_of_url(url);
      host == "localhost" || kind_of_host(host) == host_kind::loopback_address)
    curl_easy_setopt(request, CURLOPT_PROXY, "");
}

post_outcome webhook_client::post(const std::string& json, const std::function<bool()>& give_up) {
  constexpr int poll_ms = 50;
  curl_easy_setopt(request_.get(), CURLOPT_POSTFIELDS, json.c_str());
  curl_multi_add_handle(transfers_.get(), request_.get());
  int running = 0;
  while (curl_multi_perform(transfers_.get(), &running) == CURLM_OK && running > 0 && !give_up())
    curl_multi_poll(transfers_.get(), nullptr, 0, poll_ms, nullptr);
  int unread = 0;
  const CURLMsg* const done = curl_multi_info_read(transfers_.get(), &unread);
  const CURLcode code = done == nullptr ? CURLE_OPERATION_TIMEDOUT : done->data.result;
  curl_multi_remove_handle(transfers_.get(), request_.get());
  // libcurl's fuller message would name the host.
  return code == CURLE_OK ? outcome_of_answer(request_.get()) : post_outcome{curl_easy_strerror(code), true};
}

}  // namespace tickfit
