// This compiles only if `ort-api.h` agrees with ONNX Runtime's own header.
#include "../../../extension/runtime/native/binding/ort-api.h"

#include <onnxruntime_c_api.h>

#include <array>
#include <type_traits>

using namespace foredraft::ort;

template <typename T>
constexpr size_t kindOf() {
  if constexpr (std::is_void_v<T>) return 0;
  else return std::is_pointer_v<T> ? 1 : sizeof(T);
}

/** Which of a function's result and parameters are pointers, and the sizes of the others. */
template <typename Result, typename... Parameters>
constexpr auto shapeOf(Result (* /*function*/)(Parameters...)) {
  return std::array{kindOf<Result>(), kindOf<Parameters>()...};
}

#define CHECK_FUNCTION(slot, name, Result, ...)                    \
  static_assert(offsetof(OrtApi, name) == (slot) * sizeof(void*)); \
  static_assert(shapeOf(decltype(OrtApi::name){}) == shapeOf(static_cast<Result (*)(__VA_ARGS__)>(nullptr)));
FOREDRAFT_ORT_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_FIELD(name) static_assert(offsetof(OrtCustomOp, name) == offsetof(CustomOp, name))
CHECK_FIELD(version);
CHECK_FIELD(CreateKernel);
CHECK_FIELD(GetName);
CHECK_FIELD(GetExecutionProviderType);
CHECK_FIELD(GetInputType);
CHECK_FIELD(GetInputTypeCount);
CHECK_FIELD(GetOutputType);
CHECK_FIELD(GetOutputTypeCount);
CHECK_FIELD(KernelCompute);
CHECK_FIELD(KernelDestroy);
CHECK_FIELD(GetInputCharacteristic);
CHECK_FIELD(GetOutputCharacteristic);
CHECK_FIELD(GetInputMemoryType);
CHECK_FIELD(CreateKernelV2);
CHECK_FIELD(KernelComputeV2);
static_assert(offsetof(OrtApiBase, GetApi) == offsetof(ApiBase, GetApi));

constexpr bool same(int ours, int theirs) { return ours == theirs; }
static_assert(same(ANY, ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED));
static_assert(same(FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT));
static_assert(same(UINT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8));
static_assert(same(INT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8));
static_assert(same(INT16, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16));
static_assert(same(INT32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32));
static_assert(same(INT64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64));
static_assert(same(REQUIRED, INPUT_OUTPUT_REQUIRED) && same(OPTIONAL, INPUT_OUTPUT_OPTIONAL));
static_assert(same(FAIL, ORT_FAIL) && same(LOG_FATAL, ORT_LOGGING_LEVEL_FATAL) &&
              same(NO_OPTIMIZATION, ORT_DISABLE_ALL));
static_assert(same(DEVICE_ALLOCATOR, OrtDeviceAllocator) && same(DEFAULT_MEMORY, OrtMemTypeDefault));
static_assert(VERSION <= ORT_API_VERSION);
