// The ONNX Runtime library that is shipped beside the addon.
#pragma once

#include <memory>
#include <string>

#include "ort-api.h"

namespace foredraft::ort {

struct Library {
#define FOREDRAFT_DECLARE(slot, name, Result, ...) Result (*name)(__VA_ARGS__);
  FOREDRAFT_ORT_FUNCTIONS(FOREDRAFT_DECLARE)
#undef FOREDRAFT_DECLARE
  Env* env;
  MemoryInfo* memory;
};

/** Loads it for the rest of the process. Later calls do nothing. */
void load(const std::string& path);

/** Throws unless it is loaded. */
const Library& api();

/** Throws the message of a failed call. */
void check(Status* status);

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

}  // namespace foredraft::ort
