#include "session.h"

namespace foredraft {

using ort::api;
using ort::check;

namespace {

/** Tensors as the C API takes them. */
struct Pointers {
  std::vector<const char*> names;
  std::vector<ort::Value*> values;

  explicit Pointers(const Tensors& tensors) {
    for (const auto& name : tensors.names) names.push_back(name.c_str());
    for (const auto& value : tensors.values) values.push_back(value.get());
  }
};

}  // namespace

void Tensors::add(std::string name, std::span<uint8_t> bytes, ort::ElementType type,
                  std::span<const int64_t> dimensions) {
  ort::Value* value = nullptr;
  check(api().CreateTensorWithDataAsOrtValue(api().memory, bytes.data(), bytes.size(), dimensions.data(),
                                             dimensions.size(), type, &value));
  values.emplace_back(value, api().ReleaseValue);
  names.push_back(std::move(name));
}

void Tensors::borrow(std::string name, ort::Value* value) {
  values.emplace_back(value, [](ort::Value* /*kept*/) {});
  names.push_back(std::move(name));
}

// `stock/session.ts` sets the same options, and gives the reasons.
ort::Owned<ort::SessionOptions> sessionOptions(const std::string& folder, size_t threads) {
  ort::SessionOptions* options = nullptr;
  check(api().CreateSessionOptions(&options));
  ort::Owned<ort::SessionOptions> owned(options, api().ReleaseSessionOptions);
  check(api().SetIntraOpNumThreads(options, static_cast<int>(threads)));
  check(api().SetSessionGraphOptimizationLevel(options, ort::NO_OPTIMIZATION));
  check(api().DisableCpuMemArena(options));
  check(api().DisableMemPattern(options));
  check(api().SetSessionLogSeverityLevel(options, ort::LOG_FATAL));
  check(api().AddSessionConfigEntry(options, "session.model_external_initializers_file_folder_path", folder.c_str()));
  check(api().AddSessionConfigEntry(options, "session.force_spinning_stop", "1"));
  return owned;
}

ort::Owned<ort::Session> openSession(std::span<const uint8_t> graph, const ort::SessionOptions* options) {
  ort::Session* session = nullptr;
  check(api().CreateSessionFromArray(api().env, graph.data(), graph.size(), options, &session));
  return {session, api().ReleaseSession};
}

void runSession(ort::Session* session, const Tensors& inputs, const Tensors& outputs) {
  const Pointers in(inputs);
  Pointers out(outputs);
  check(api().Run(session, nullptr, in.names.data(), in.values.data(), in.names.size(), out.names.data(),
                  out.names.size(), out.values.data()));
}

Session::Session(std::span<const uint8_t> graph, const std::string& folder, const Kernels& kernels, size_t threads)
    : execution{kernels, threads},
      domain(nullptr, api().ReleaseCustomOpDomain),
      session(nullptr, api().ReleaseSession) {
  ort::Domain* newDomain = nullptr;
  check(api().CreateCustomOpDomain("foredraft", &newDomain));
  domain.reset(newDomain);
  for (const Signature& signature : signatures())
    check(api().CustomOpDomain_Add(newDomain, &operators.emplace_back(signature, execution)));

  const auto options = sessionOptions(folder, threads);
  check(api().AddCustomOpDomain(options.get(), newDomain));
  session = openSession(graph, options.get());
}

void Session::run(const Tensors& inputs, const Tensors& outputs) { runSession(session.get(), inputs, outputs); }

}  // namespace foredraft
