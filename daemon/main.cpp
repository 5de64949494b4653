#include "adapters/text/errors.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/live/live_log.hpp"

#include <malloc.h>
#include <new>
#include <sys/resource.h>

namespace {

constexpr int failure_code = 1;
constexpr int usage_code = 2;

/// A merge keeps every file open, and the usual soft limit is 1,024.
void allow_all_descriptors() noexcept {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Each thread's own heap would take 64 MiB of a limited address space.
void spare_address_space() noexcept {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

/// A webhook's URL is a secret, even where it follows a misspelt flag or the wrong one.
std::string without_urls(std::string message) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    for (std::size_t at = message.find(scheme); at != std::string::npos; at = message.find(scheme, at)) {
      at += scheme.size();
      message.replace(at, message.find_first_of(" \n'", at) - at, "...");
    }
  }
  return message;
}

int fail(const std::string& message, int code) {
  tickfit::note("tickfit: " + message);
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  allow_all_descriptors();
  spare_address_space();
  try {
    tickfit::dispatch(argc, argv);
    return 0;
  } catch (const tickfit::usage_error& error) {
    return fail(without_urls(error.what()), usage_code);
  } catch (const std::invalid_argument& error) {
    return fail(error.what(), usage_code);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; try a shorter --window or a lower --max-symbols", failure_code);
  } catch (const std::exception& error) {
    return fail(error.what(), failure_code);
  }
}
