import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  type AttributeProtoSchema,
  ModelProtoSchema,
  type NodeProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type TensorProtoSchema,
  type TypeProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import type { Span } from '../model/manifest';

const DATA_TYPES = {
  float32: DataType.FLOAT,
  uint8: DataType.UINT8,
  int8: DataType.INT8,
  int16: DataType.INT16,
  int32: DataType.INT32,
  int64: DataType.INT64,
};
export type ElementType = keyof typeof DATA_TYPES;

/** By an operator's prefix. */
const DOMAINS: Record<string, { domain: string; version: bigint }> = {
  '': { domain: '', version: 21n },
  ms: { domain: 'com.microsoft', version: 1n },
  foredraft: { domain: 'foredraft', version: 1n },
};

/** A bigint is an integer attribute and a number a float one. */
export type Attributes = Record<string, bigint | bigint[] | number | string>;

interface Graph {
  node: MessageInitShape<typeof NodeProtoSchema>[];
  input: MessageInitShape<typeof ValueInfoProtoSchema>[];
  output: MessageInitShape<typeof ValueInfoProtoSchema>[];
  initializer: MessageInitShape<typeof TensorProtoSchema>[];
}

function tensorType(type: ElementType): MessageInitShape<typeof TypeProtoSchema> {
  return { value: { case: 'tensorType', value: { elemType: DATA_TYPES[type] } } };
}

function attribute([name, value]: [string, Attributes[string]]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'bigint') return { name, type: AttributeType.INT, i: value };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
  if (typeof value === 'number') return { name, type: AttributeType.FLOAT, f: value };
  return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
}

/** Collects the nodes of an ONNX graph. Values are referred to by name, and '' is an absent one. */
export class OnnxWriter {
  private readonly graph: Graph = { node: [], input: [], output: [], initializer: [] };

  get inputNames(): string[] {
    return this.graph.input.map(({ name }) => name!);
  }

  get outputNames(): string[] {
    return this.graph.output.map(({ name }) => name!);
  }

  input(name: string, type: ElementType): string {
    this.graph.input.push({ name, type: tensorType(type) });
    return name;
  }

  output(name: string, type: ElementType): void {
    this.graph.output.push({ name, type: tensorType(type) });
  }

  /** A constant that stays in a file beside the graph. */
  stored(name: string, type: ElementType, dims: number[], file: string, { offset, length }: Span): string {
    this.graph.initializer.push({
      name,
      dataType: DATA_TYPES[type],
      dims: dims.map(BigInt),
      dataLocation: DataLocation.EXTERNAL,
      externalData: Object.entries({ location: file, offset, length }).map(([key, value]) => ({
        key,
        value: `${value}`,
      })),
    });
    return name;
  }

  constant(name: string, values: Float32Array<ArrayBuffer> | BigInt64Array<ArrayBuffer>): string {
    const dataType = values instanceof Float32Array ? DataType.FLOAT : DataType.INT64;
    const rawData = new Uint8Array(values.buffer);
    this.graph.initializer.push({ name, dataType, dims: [BigInt(values.length)], rawData });
    return name;
  }

  /** Adds a node and gives its first output. `ms.` marks one of ONNX Runtime's own operators, and `foredraft.` ours. */
  node(operator: string, inputs: string[], outputs: string | string[], attributes: Attributes = {}): string {
    const output = [outputs].flat();
    const [opType, prefix = ''] = operator.split('.').reverse();
    this.graph.node.push({
      name: output[0],
      opType,
      domain: DOMAINS[prefix].domain,
      input: inputs,
      output,
      attribute: Object.entries(attributes).map(attribute),
    });
    return output[0];
  }

  /** The rows of [1, rows, width] that the input `indices` names. */
  rows(value: string, indices: string): string {
    return this.node('Gather', [value, indices], `${value}@${indices}`, { axis: 1n });
  }

  /** The graph as a model file, with an empty sequence named `firstOutput` ahead of its outputs if one is asked for. */
  toBytes(firstOutput?: string): Uint8Array {
    const graph = { ...this.graph, name: 'foredraft' };
    if (firstOutput) {
      const type = { value: { case: 'sequenceType' as const, value: { elemType: tensorType('float32') } } };
      graph.node = [{ opType: 'SequenceEmpty', output: [firstOutput] }, ...graph.node];
      graph.output = [{ name: firstOutput, type }, ...graph.output];
    }
    const opsetImport = Object.values(DOMAINS);
    return toBinary(ModelProtoSchema, create(ModelProtoSchema, { irVersion: 10n, opsetImport, graph }));
  }
}
