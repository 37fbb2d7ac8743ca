type Enumeration = Map<number, string>;

/** Names that count up from 0, or from where a `NUMBER=` before one says. */
function enumeration(list: string): Enumeration {
  const names: Enumeration = new Map();
  let next = 0;
  for (const entry of list.split(/\s+/)) {
    const [name = '', number = next] = entry.split('=').reverse();
    names.set(Number(number), name);
    next = Number(number) + 1;
  }
  return names;
}

/** A value that has no name is shown as its number. */
export const nameIn = (names: Enumeration, value: number): string => names.get(value) ?? String(value);

const HCCL_SENTINELS = '255=RESERVED 0xffffffff=INVALID_TYPE';

export const LEVELS = enumeration(
  `5000=runtime 5500=communication 10000=node 15000=model 20000=acl 20500=msproftx 25000=pta 30000=pytorch`,
);

export const ACL_MODES = enumeration(
  `1=ACL_OP ACL_MODEL ACL_RTS ACL_OTHERS ACL_NN ACL_ASCENDC HOST_HCCL 9=ACL_DVPP ACL_GRAPH ACL_ATB`,
);

export const NODE_TASK_TYPES = enumeration(
  `AI_CORE AI_CPU AI_VECTOR_CORE WRITE_BACK MIX_AIC MIX_AIV FFTS_PLUS DSA_SQE DVPP COMMUNICATION FUSION INVALID
  256=HCCL_AI_CPU`,
);

export const DEVICE_TASK_TYPES = enumeration(
  `AI_CORE AI_CPU AIV_SQE PLACE_HOLDER_SQE EVENT_RECORD_SQE EVENT_WAIT_SQE NOTIFY_RECORD_SQE NOTIFY_WAIT_SQE
  WRITE_VALUE_SQE VQ6_SQE TOF_SQE SDMA_SQE VPC_SQE JPEGE_SQE JPEGD_SQE DSA_SQE ROCCE_SQE PCIE_DMA_SQE HOST_CPU_SQE
  CDQM_SQE C_CORE_SQE`,
);

export const SUBTASK_TYPES = enumeration(
  `AIC AIV 3=Notify_Wait Notify_Record Write_Value MIX_AIC MIX_AIV SDMA Data_Context Invalidate_Data_Context
  Writeback_Data_Context AI_CPU Load_Context 15=DSA`,
);

export const TENSOR_TYPES = enumeration(
  `FLOAT FLOAT16 INT8 INT32 UINT8 6=INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING 16=COMPLEX64 COMPLEX128
  27=DT_BF16 29=DT_INT4 34=DT_HIFLOAT8 DT_FLOAT8_E5M2 DT_FLOAT8_E4M3FN`,
);

export const TENSOR_FORMATS = enumeration(
  `NCHW NHWC ND NC1HWC0 FRACTAL_Z 16=HWCN 27=NDHWC 29=FRACTAL_NZ NCDHW 32=NDC1HWC0 FRACTAL_Z_3D 47=NCL`,
);

export const HCCL_DATA_TYPES = enumeration(
  `INT8 INT16 INT32 FP16 FP32 INT64 UINT64 UINT8 UINT16 UINT32 FP64 BFP16 INT128 ${HCCL_SENTINELS}`,
);

export const HCCL_LINKS = enumeration(`ON_CHIP HCCS PCIE ROCE SIO HCCS_SW STANDARD_ROCE UB UBoE ${HCCL_SENTINELS}`);

export const HCCL_TRANSPORTS = enumeration(`SDMA RDMA LOCAL UB ROCE ${HCCL_SENTINELS}`);

export const HCCL_RDMA_TYPES = enumeration(`RDMA_SEND_NOTIFY RDMA_SEND_PAYLOAD ${HCCL_SENTINELS}`);

export const HCCL_REDUCTIONS = enumeration(`SUM MUL MAX MIN ${HCCL_SENTINELS}`);
