#include "custom-op.h"

namespace foredraft {

using ort::api;
using ort::check;

namespace {

struct Kernel {
  Execution& execution;
  Node node;
};

const CustomOp& own(const ort::CustomOp* op) { return *static_cast<const CustomOp*>(op); }

/** No exception may cross into the library. */
template <typename Action>
ort::Status* statusOf(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    return api().CreateStatus(ort::FAIL, error.what());
  }
}

void compute(const Kernel& kernel, ort::KernelContext* context) {
  using Work = std::function<void(size_t)>;
  const auto fork = [context](size_t count, const Work& work) {
    const auto call = [](void* given, size_t worker) { (*static_cast<const Work*>(given))(worker); };
    check(api().KernelContext_ParallelFor(context, call, count, 0, const_cast<Work*>(&work)));
  };
  const auto& [kernels, threads, cancelled] = kernel.execution;
  kernel.node({context, {kernels, threads, cancelled, fork}});
  if (cancelled) throw std::runtime_error("The pass was cancelled.");
}

}  // namespace

Input Call::input(size_t index) const {
  size_t given = 0;
  const ort::Value* value = nullptr;
  check(api().KernelContext_GetInputCount(context, &given));
  if (index < given) check(api().KernelContext_GetInput(context, index, &value));
  if (value == nullptr) return {};

  Input input;
  ort::Shape* shape = nullptr;
  check(api().GetTensorTypeAndShape(value, &shape));
  const ort::Owned<ort::Shape> owned(shape, api().ReleaseTensorTypeAndShapeInfo);
  size_t rank = 0;
  int64_t dimensions[4];
  check(api().GetDimensionsCount(shape, &rank));
  require(rank > 0 && rank <= std::size(dimensions), "An input must have 1 to 4 dimensions.");
  check(api().GetDimensions(shape, dimensions, rank));
  check(api().GetTensorElementType(shape, &input.type));
  check(api().GetTensorMutableData(const_cast<ort::Value*>(value), &input.data));
  input.count = 1;
  for (size_t axis = 0; axis < rank; axis++) input.count *= dimensions[axis];
  input.width = dimensions[rank - 1];
  return input;
}

void* Call::output(size_t index, size_t rows, size_t width) const {
  const int64_t dimensions[] = {1, static_cast<int64_t>(rows), static_cast<int64_t>(width)};
  ort::Value* value = nullptr;
  void* data = nullptr;
  check(api().KernelContext_GetOutput(context, index, dimensions, std::size(dimensions), &value));
  check(api().GetTensorMutableData(value, &data));
  return data;
}

float Attributes::real(const char* name) const {
  float value = 0;
  check(api().KernelInfoGetAttribute_float(info, name, &value));
  return value;
}

size_t Attributes::size(const char* name) const {
  int64_t value = 0;
  check(api().KernelInfoGetAttribute_int64(info, name, &value));
  require(value >= 0 && value <= 1 << 20, "An attribute is out of range.");
  return value;
}

std::vector<int64_t> Attributes::integers(const char* name) const {
  size_t count = 0;
  check(api().KernelInfoGetAttributeArray_int64(info, name, nullptr, &count));
  std::vector<int64_t> values(count);
  check(api().KernelInfoGetAttributeArray_int64(info, name, values.data(), &count));
  return values;
}

CustomOp::CustomOp(const Signature& signature, Execution& execution)
    : ort::CustomOp{}, signature(signature), execution(execution) {
  using Op = const ort::CustomOp*;
  version = ort::CUSTOM_OP_VERSION;
  GetName = [](Op op) { return own(op).signature.name; };
  GetExecutionProviderType = [](Op) -> const char* { return nullptr; };
  GetInputType = [](Op op, size_t index) { return own(op).signature.inputs[index]; };
  GetInputTypeCount = [](Op op) { return own(op).signature.inputs.size(); };
  GetOutputType = [](Op op, size_t index) { return own(op).signature.outputs[index]; };
  GetOutputTypeCount = [](Op op) { return own(op).signature.outputs.size(); };
  GetInputCharacteristic = [](Op op, size_t index) {
    return index < own(op).signature.requiredInputs ? ort::REQUIRED : ort::OPTIONAL;
  };
  GetOutputCharacteristic = [](Op, size_t) { return ort::REQUIRED; };
  GetInputMemoryType = [](Op, size_t) { return ort::DEFAULT_MEMORY; };
  CreateKernelV2 = [](Op op, const void*, const ort::KernelInfo* info, void** kernel) {
    return statusOf([&] { *kernel = new Kernel{own(op).execution, own(op).signature.create({info})}; });
  };
  KernelComputeV2 = [](void* kernel, ort::KernelContext* context) {
    return statusOf([&] { compute(*static_cast<Kernel*>(kernel), context); });
  };
  KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
}

}  // namespace foredraft
