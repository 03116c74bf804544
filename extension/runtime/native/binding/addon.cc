// The Node-API addon. `addon.ts` has its types. All memory that it reads or writes belongs to JavaScript, or to the
// GPU.
#include <napi.h>

#include <bit>

#include "../instruction-sets/instruction-sets.h"
#include "../operators/self-test.h"
#include "gpu-session.h"
#include "processor.h"
#include "session.h"

namespace foredraft {
namespace {

constexpr size_t MOST_THREADS = 1024;

std::string textOf(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }
size_t sizeOf(const Napi::Value& value) { return value.As<Napi::Number>().Uint32Value(); }

const Kernels& kernelsNamed(const Napi::Value& value) {
  const std::string name = textOf(value);
  const auto usable = usableInstructionSets();
  if (name == SCALAR.name && !usable.empty()) return SCALAR;
  for (const Kernels* kernels : usable)
    if (name == kernels->name) return *kernels;
  throw std::invalid_argument("This processor does not run " + name + ".");
}

struct TypedBytes {
  std::span<uint8_t> bytes;
  ort::ElementType type;
};

TypedBytes bytesOf(const Napi::Value& value) {
  require(value.IsTypedArray(), "A typed array is needed.");
  const auto array = value.As<Napi::TypedArray>();
  const std::span bytes(static_cast<uint8_t*>(array.ArrayBuffer().Data()) + array.ByteOffset(), array.ByteLength());
  switch (array.TypedArrayType()) {
    case napi_float32_array: return {bytes, ort::FLOAT};
    case napi_uint8_array: return {bytes, ort::UINT8};
    case napi_int8_array: return {bytes, ort::INT8};
    case napi_int16_array: return {bytes, ort::INT16};
    case napi_int32_array: return {bytes, ort::INT32};
    case napi_bigint64_array: return {bytes, ort::INT64};
    default: throw std::invalid_argument("No operator takes that kind of typed array.");
  }
}

std::vector<int64_t> dimensionsOf(const Napi::Value& value) {
  const auto dims = value.As<Napi::Array>();
  std::vector<int64_t> dimensions(dims.Length());
  for (uint32_t axis = 0; axis < dimensions.size(); axis++)
    dimensions[axis] = dims.Get(axis).As<Napi::Number>().Int64Value();
  return dimensions;
}

/** A run on a thread of Node's pool. It keeps its work, and so the session, and the tensors' memory alive until it
 * ends. */
class Run : public Napi::AsyncWorker {
 public:
  using Work = std::function<void(const Tensors& inputs, const Tensors& outputs)>;

  /** With `gpu`, a tensor may be the number of one of its buffers. */
  static Napi::Value start(const Napi::Value& inputs, const Napi::Value& outputs, Work work, const GpuSession* gpu) {
    auto* run = new Run(inputs, outputs, std::move(work), gpu);
    run->Queue();  // which deletes it once it has ended
    return run->done.Promise();
  }

 private:
  Run(const Napi::Value& inputs, const Napi::Value& outputs, Work work, const GpuSession* gpu)
      : AsyncWorker(inputs.Env()),
        done(inputs.Env()),
        work(std::move(work)),
        inputs(read(inputs, gpu)),
        outputs(read(outputs, gpu)) {}

  Tensors read(const Napi::Value& value, const GpuSession* gpu) {
    Tensors tensors;
    for (const auto& [name, entry] : value.As<Napi::Object>()) {
      if (gpu != nullptr && entry.AsValue().IsNumber()) {
        tensors.borrow(textOf(name), gpu->valueOf(sizeOf(entry.AsValue())));
        continue;
      }
      const auto tensor = entry.AsValue().As<Napi::Object>();
      const Napi::Value data = tensor.Get("data");
      const auto [bytes, type] = bytesOf(data);
      tensors.add(textOf(name), bytes, type, dimensionsOf(tensor.Get("dims")));
      held.push_back(Napi::Persistent(data.As<Napi::Object>()));
    }
    return tensors;
  }

  void Execute() override { work(inputs, outputs); }
  void OnOK() override {
    work = nullptr;
    done.Resolve(Env().Undefined());
  }
  void OnError(const Napi::Error& error) override {
    work = nullptr;
    done.Reject(error.Value());
  }

  Napi::Promise::Deferred done;
  Work work;
  std::vector<Napi::ObjectReference> held;
  Tensors inputs;
  Tensors outputs;
};

template <typename T>
T& idle(const std::shared_ptr<T>& session) {
  require(session != nullptr, "The session has been released.");
  require(session.use_count() == 1, "A session runs one pass at a time.");
  return *session;
}

class SessionObject : public Napi::ObjectWrap<SessionObject> {
 public:
  explicit SessionObject(const Napi::CallbackInfo& call) : ObjectWrap(call) {
    const size_t threads = sizeOf(call[3]);
    require(threads >= 1 && threads <= MOST_THREADS, "A session takes 1 to 1024 threads.");
    session = std::make_shared<Session>(bytesOf(call[0]).bytes, textOf(call[1]), kernelsNamed(call[2]), threads);
  }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Session",
                       {InstanceMethod<&SessionObject::run>("run"), InstanceMethod<&SessionObject::cancel>("cancel"),
                        InstanceMethod<&SessionObject::release>("release")});
  }

 private:
  Napi::Value run(const Napi::CallbackInfo& call) {
    idle(session).execution.cancelled = false;
    const auto work = [held = session](const Tensors& inputs, const Tensors& outputs) { held->run(inputs, outputs); };
    return Run::start(call[0], call[1], work, nullptr);
  }

  void cancel(const Napi::CallbackInfo& /*call*/) {
    if (session) session->execution.cancelled = true;
  }

  void release(const Napi::CallbackInfo& /*call*/) { session.reset(); }

  std::shared_ptr<Session> session;
};

class GpuSessionObject : public Napi::ObjectWrap<GpuSessionObject> {
 public:
  explicit GpuSessionObject(const Napi::CallbackInfo& call) : ObjectWrap(call) {
    const auto given = call[0].As<Napi::Array>();
    std::vector<std::span<const uint8_t>> graphs(given.Length());
    for (uint32_t index = 0; index < graphs.size(); index++) graphs[index] = bytesOf(given.Get(index)).bytes;
    session = std::make_shared<GpuSession>(graphs, textOf(call[1]));
  }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(
        env, "GpuSession",
        {InstanceMethod<&GpuSessionObject::run>("run"), InstanceMethod<&GpuSessionObject::allocate>("allocate"),
         InstanceMethod<&GpuSessionObject::free>("free"), InstanceMethod<&GpuSessionObject::release>("release")});
  }

 private:
  Napi::Value run(const Napi::CallbackInfo& call) {
    const GpuSession& gpu = idle(session);
    const auto work = [held = session, graph = sizeOf(call[0])](const Tensors& inputs, const Tensors& outputs) {
      held->run(graph, inputs, outputs);
    };
    return Run::start(call[1], call[2], work, &gpu);
  }

  Napi::Value allocate(const Napi::CallbackInfo& call) {
    return Napi::Number::New(call.Env(), idle(session).allocate(dimensionsOf(call[0])));
  }

  void free(const Napi::CallbackInfo& call) { idle(session).free(sizeOf(call[0])); }
  void release(const Napi::CallbackInfo& /*call*/) { session.reset(); }

  std::shared_ptr<GpuSession> session;
};

template <typename T>
T* arrayOf(const Napi::Object& object, const char* name, ort::ElementType type, size_t count) {
  const TypedBytes array = bytesOf(object.Get(name));
  require(array.type == type && array.bytes.size() == count * sizeof(T), "An array does not fit the matrix's shape.");
  return reinterpret_cast<T*>(array.bytes.data());
}

void quantize(const Napi::CallbackInfo& call) {
  const Kernels& kernels = kernelsNamed(call[0]);
  const auto job = call[1].As<Napi::Object>();
  const size_t bits = sizeOf(job.Get("bits"));
  const size_t block = sizeOf(job.Get("block"));
  const size_t inputs = sizeOf(job.Get("inputs"));
  require(
      &kernels != &SCALAR && inputs > 0 && (bits == 4 ? block == BLOCK : bits == 8 && block > 0 && block % LANES == 0),
      "The addon does not quantize to that format.");
  const size_t rows = bytesOf(job.Get("rows")).bytes.size() / sizeof(float) / inputs;
  const size_t blocks = divideUp(inputs, block);
  const size_t rowBytes = blocks * block * bits / 8;
  const auto* weights = arrayOf<float>(job, "rows", ort::FLOAT, rows * inputs);
  auto* values = arrayOf<uint8_t>(job, "values", ort::UINT8, rows * rowBytes);
  auto* scales = arrayOf<float>(job, "scales", ort::FLOAT, rows * blocks);
  if (bits == 8)
    return kernels.quantize8({weights, rows, inputs, block, values, scales, nullptr, nullptr, nullptr, nullptr});

  const auto* mean = arrayOf<float>(job, "mean", ort::FLOAT, inputs);
  const auto* variance = arrayOf<float>(job, "variance", ort::FLOAT, inputs);
  auto* zeros = arrayOf<uint8_t>(job, "zeros", ort::UINT8, rows * divideUp(blocks, 2));
  auto* lostMean = arrayOf<float>(job, "lostMean", ort::FLOAT, rows);
  for (size_t row = 0; row < rows; row += LANES) {
    kernels.quantize4({weights + row * inputs, std::min(LANES, rows - row), inputs, block, values + row * rowBytes,
                       scales + row * blocks, mean, variance, zeros + row * divideUp(blocks, 2), lostMean + row});
  }
}

Napi::Value widen(const Napi::CallbackInfo& call) {
  const auto job = call[0].As<Napi::Object>();
  const size_t inputs = sizeOf(job.Get("inputs"));
  require(inputs > 0, "A matrix needs inputs.");
  const size_t count = bytesOf(job.Get("rows")).bytes.size() / sizeof(float) / inputs;
  const auto scalesOf = [&](const char* name, size_t length) {
    return job.Get(name).IsUndefined() ? nullptr : arrayOf<float>(job, name, ort::FLOAT, length);
  };
  const auto* stored = arrayOf<uint16_t>(job, "stored", ort::INT16, count * inputs);
  auto* rows = arrayOf<float>(job, "rows", ort::FLOAT, count * inputs);
  const float* columnScales = scalesOf("columnScales", inputs);
  const float* rowScales = scalesOf("rowScales", count);
  constexpr uint16_t EXPONENT = 0x7f80;
  uint16_t highest = 0;
  for (size_t row = 0; row < count; row++, stored += inputs, rows += inputs) {
    for (size_t i = 0; i < inputs; i++) {
      highest = std::max<uint16_t>(highest, stored[i] & EXPONENT);
      rows[i] = std::bit_cast<float>(uint32_t{stored[i]} << 16);
    }
    if (columnScales == nullptr) continue;
    const double factor = rowScales == nullptr ? 1 : 1 / static_cast<double>(rowScales[row]);
    for (size_t i = 0; i < inputs; i++) rows[i] = static_cast<float>(rows[i] * (columnScales[i] * factor));
  }
  return Napi::Boolean::New(call.Env(), highest != EXPONENT);
}

Napi::Value instructionSets(const Napi::CallbackInfo& call) {
  auto names = Napi::Array::New(call.Env());
  for (const Kernels* kernels : usableInstructionSets()) names.Set(names.Length(), kernels->name);
  return names;
}

Napi::Value fingerprintOf(const Napi::CallbackInfo& call) {
  return Napi::BigInt::New(call.Env(), fingerprint(kernelsNamed(call[0]), sizeOf(call[1])));
}

Napi::Value countCores(const Napi::CallbackInfo& call) {
  return Napi::Number::New(call.Env(), static_cast<double>(physicalCores()));
}

void loadLibrary(const Napi::CallbackInfo& call) { ort::load(textOf(call[0])); }

Napi::Object define(Napi::Env env, Napi::Object exports) {
  refuseThrottling();
  exports.Set("physicalCores", Napi::Function::New<countCores>(env));
  exports.Set("loadLibrary", Napi::Function::New<loadLibrary>(env));
  exports.Set("instructionSets", Napi::Function::New<instructionSets>(env));
  exports.Set("fingerprint", Napi::Function::New<fingerprintOf>(env));
  exports.Set("quantize", Napi::Function::New<quantize>(env));
  exports.Set("widen", Napi::Function::New<widen>(env));
  exports.Set("Session", SessionObject::define(env));
  exports.Set("GpuSession", GpuSessionObject::define(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(foredraft, define)

}  // namespace foredraft
