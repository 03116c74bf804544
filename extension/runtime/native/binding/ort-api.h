// The part of ONNX Runtime's C API that the addon calls. No package that we install has its header, but the API is a
// table of functions that only grows, so the slots are named here. A test checks them against the real header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foredraft::ort {

/** The version of the API that is asked for: that of ONNX Runtime 1.22. */
constexpr uint32_t VERSION = 22;

struct Status;
struct Env;
struct Session;
struct SessionOptions;
struct RunOptions;
struct MemoryInfo;
struct Allocator;
struct Value;
struct Shape;
struct Domain;
struct KernelInfo;
struct KernelContext;

enum ElementType : int { ANY = 0, FLOAT = 1, UINT8 = 2, INT8 = 3, INT16 = 5, INT32 = 6, INT64 = 7 };
enum Presence : int { REQUIRED = 0, OPTIONAL = 1 };
constexpr int FAIL = 1;
constexpr int LOG_FATAL = 4;
constexpr int NO_OPTIMIZATION = 0;
constexpr int DEVICE_ALLOCATOR = 0;
constexpr int DEFAULT_MEMORY = 0;

struct ApiBase {
  const void* const* (*GetApi)(uint32_t version);
  const char* (*GetVersionString)();
};

/** `OrtCustomOp` as of version 16, the first in which a kernel can return an error. */
constexpr uint32_t CUSTOM_OP_VERSION = 16;
struct CustomOp {
  uint32_t version;
  void* CreateKernel;
  const char* (*GetName)(const CustomOp*);
  const char* (*GetExecutionProviderType)(const CustomOp*);
  ElementType (*GetInputType)(const CustomOp*, size_t);
  size_t (*GetInputTypeCount)(const CustomOp*);
  ElementType (*GetOutputType)(const CustomOp*, size_t);
  size_t (*GetOutputTypeCount)(const CustomOp*);
  void* KernelCompute;
  void (*KernelDestroy)(void*);
  Presence (*GetInputCharacteristic)(const CustomOp*, size_t);
  Presence (*GetOutputCharacteristic)(const CustomOp*, size_t);
  int (*GetInputMemoryType)(const CustomOp*, size_t);
  void* GetVariadicInputMinArity;
  void* GetVariadicInputHomogeneity;
  void* GetVariadicOutputMinArity;
  void* GetVariadicOutputHomogeneity;
  Status* (*CreateKernelV2)(const CustomOp*, const void*, const KernelInfo*, void**);
  Status* (*KernelComputeV2)(void*, KernelContext*);
};

// clang-format off
/** Each function's slot, name, result and parameters. */
#define FOREDRAFT_ORT_FUNCTIONS(X) \
  X(0, CreateStatus, Status*, int, const char*) \
  X(2, GetErrorMessage, const char*, const Status*) \
  X(3, CreateEnv, Status*, int, const char*, Env**) \
  X(6, DisableTelemetryEvents, Status*, const Env*) \
  X(8, CreateSessionFromArray, Status*, const Env*, const void*, size_t, const SessionOptions*, Session**) \
  X(9, Run, Status*, Session*, const RunOptions*, const char* const*, const Value* const*, size_t, const char* const*, size_t, Value**) \
  X(10, CreateSessionOptions, Status*, SessionOptions**) \
  X(17, DisableMemPattern, Status*, SessionOptions*) \
  X(19, DisableCpuMemArena, Status*, SessionOptions*) \
  X(22, SetSessionLogSeverityLevel, Status*, SessionOptions*, int) \
  X(23, SetSessionGraphOptimizationLevel, Status*, SessionOptions*, int) \
  X(24, SetIntraOpNumThreads, Status*, SessionOptions*, int) \
  X(26, CreateCustomOpDomain, Status*, const char*, Domain**) \
  X(27, CustomOpDomain_Add, Status*, Domain*, const CustomOp*) \
  X(28, AddCustomOpDomain, Status*, SessionOptions*, Domain*) \
  X(48, CreateTensorAsOrtValue, Status*, Allocator*, const int64_t*, size_t, ElementType, Value**) \
  X(49, CreateTensorWithDataAsOrtValue, Status*, const MemoryInfo*, void*, size_t, const int64_t*, size_t, ElementType, Value**) \
  X(51, GetTensorMutableData, Status*, Value*, void**) \
  X(60, GetTensorElementType, Status*, const Shape*, ElementType*) \
  X(61, GetDimensionsCount, Status*, const Shape*, size_t*) \
  X(62, GetDimensions, Status*, const Shape*, int64_t*, size_t) \
  X(65, GetTensorTypeAndShape, Status*, const Value*, Shape**) \
  X(68, CreateMemoryInfo, Status*, const char*, int, int, int, MemoryInfo**) \
  X(69, CreateCpuMemoryInfo, Status*, int, int, MemoryInfo**) \
  X(85, KernelInfoGetAttribute_float, Status*, const KernelInfo*, const char*, float*) \
  X(86, KernelInfoGetAttribute_int64, Status*, const KernelInfo*, const char*, int64_t*) \
  X(88, KernelContext_GetInputCount, Status*, const KernelContext*, size_t*) \
  X(90, KernelContext_GetInput, Status*, const KernelContext*, size_t, const Value**) \
  X(91, KernelContext_GetOutput, Status*, KernelContext*, size_t, const int64_t*, size_t, Value**) \
  X(93, ReleaseStatus, void, Status*) \
  X(94, ReleaseMemoryInfo, void, MemoryInfo*) \
  X(95, ReleaseSession, void, Session*) \
  X(96, ReleaseValue, void, Value*) \
  X(99, ReleaseTensorTypeAndShapeInfo, void, Shape*) \
  X(100, ReleaseSessionOptions, void, SessionOptions*) \
  X(101, ReleaseCustomOpDomain, void, Domain*) \
  X(130, AddSessionConfigEntry, Status*, SessionOptions*, const char*, const char*) \
  X(131, CreateAllocator, Status*, const Session*, const MemoryInfo*, Allocator**) \
  X(132, ReleaseAllocator, void, Allocator*) \
  X(163, KernelInfoGetAttributeArray_int64, Status*, const KernelInfo*, const char*, int64_t*, size_t*) \
  X(216, SessionOptionsAppendExecutionProvider, Status*, SessionOptions*, const char*, const char* const*, const char* const*, size_t) \
  X(274, KernelContext_ParallelFor, Status*, const KernelContext*, void (*)(void*, size_t), size_t, size_t, void*)
// clang-format on

}  // namespace foredraft::ort
