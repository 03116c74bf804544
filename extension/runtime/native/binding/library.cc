#include "library.h"

#include <atomic>
#include <mutex>
#include <stdexcept>

#if defined(_WIN32)
#include <filesystem>
// After the API's names, since it defines OPTIONAL.
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace foredraft::ort {
namespace {

Library library;
std::atomic<bool> isLoaded = false;

void* entryPoint(const std::string& path) {
#if defined(_WIN32)
  const std::filesystem::path wide(std::u8string(path.begin(), path.end()));
  HMODULE handle = LoadLibraryExW(wide.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle == nullptr) throw std::runtime_error(path + " does not load: error " + std::to_string(GetLastError()));
  return reinterpret_cast<void*>(GetProcAddress(handle, "OrtGetApiBase"));
#else
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return dlsym(handle, "OrtGetApiBase");
#endif
}

}  // namespace

void load(const std::string& path) {
  static std::mutex loading;
  const std::lock_guard lock(loading);
  if (isLoaded) return;
  const auto getBase = reinterpret_cast<const ApiBase* (*)()>(entryPoint(path));
  const void* const* table = getBase == nullptr ? nullptr : getBase()->GetApi(VERSION);
  if (table == nullptr) throw std::runtime_error(path + " is not ONNX Runtime 1.22 or later.");
#define FOREDRAFT_FIND(slot, name, ...) \
  library.name = reinterpret_cast<decltype(library.name)>(const_cast<void*>(table[slot]));
  FOREDRAFT_ORT_FUNCTIONS(FOREDRAFT_FIND)
#undef FOREDRAFT_FIND
  check(library.CreateEnv(LOG_FATAL, "foredraft", &library.env));
  check(library.DisableTelemetryEvents(library.env));
  check(library.CreateCpuMemoryInfo(DEVICE_ALLOCATOR, DEFAULT_MEMORY, &library.memory));
  isLoaded = true;
}

const Library& api() {
  if (!isLoaded) throw std::logic_error("ONNX Runtime has not been loaded.");
  return library;
}

void check(Status* status) {
  if (status == nullptr) return;
  const Owned<Status> owned(status, library.ReleaseStatus);
  throw std::runtime_error(library.GetErrorMessage(status));
}

}  // namespace foredraft::ort
