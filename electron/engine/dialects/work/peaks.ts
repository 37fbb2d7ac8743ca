// What makers give as each device's peaks: dense, so half of what is quoted with sparsity. A figure that a maker does not
// give is left out. So is a device whose name stands for parts of unlike speeds, such as "MI250X/MI250" or Ascend's 910B.
import type { Peaks } from '../../../protocol/work.ts';

export interface KnownDevice {
  peaks: Peaks;
  source: string;
}

const half = (tflops: number) => ({ bf16: tflops, fp16: tflops });
const narrow = (tflops: number) => ({ fp8: tflops, int8: tflops });

const A100 = { fp64: 19.5, fp32: 19.5, tf32: 156, ...half(312), int8: 624 };
const HOPPER = { fp64: 67, fp32: 67, tf32: 494.5, ...half(989), ...narrow(1979) };
const HOPPER_NVL = { fp64: 60, fp32: 60, tf32: 417.5, ...half(835.5), ...narrow(1670.5) };
const MI300X = { fp64: 163.4, fp32: 163.4, tf32: 653.7, ...half(1307.4), ...narrow(2614.9) };

/** A pattern is tried on the name in the trace, and the first that fits decides. */
const DEVICES: [pattern: RegExp, source: string, peaks: Peaks][] = [
  [/V100-SXM2/, 'NVIDIA’s V100 datasheet', { fp64: 7.8, fp32: 15.7, fp16: 125, 'gb/s': 900 }],
  [/V100-PCIE/, 'NVIDIA’s V100 datasheet', { fp64: 7, fp32: 14, fp16: 112, 'gb/s': 900 }],
  [/\bT4$/, 'NVIDIA’s T4 datasheet', { fp32: 8.1, fp16: 65, int8: 130, 'gb/s': 320 }],
  [/\bA10$/, 'NVIDIA’s A10 datasheet', { fp32: 31.2, tf32: 62.5, ...half(125), int8: 250, 'gb/s': 600 }],
  [/\bA40$/, 'NVIDIA’s A40 datasheet', { fp32: 37.4, tf32: 74.8, ...half(149.7), int8: 299.3, 'gb/s': 696 }],
  [/\bA100-SXM4-80GB/, 'NVIDIA’s A100 datasheet', { ...A100, 'gb/s': 2039 }],
  [/\bA100 80GB PCIe/, 'NVIDIA’s A100 datasheet', { ...A100, 'gb/s': 1935 }],
  [/\bA100-(SXM4|PCIE)-40GB/, 'NVIDIA’s A100 datasheet', { ...A100, 'gb/s': 1555 }],
  [/\bA100\b/, 'NVIDIA’s A100 datasheet', A100],
  [/\bL4$/, 'NVIDIA’s L4 datasheet', { fp32: 30.3, tf32: 60, ...half(121), ...narrow(242.5), 'gb/s': 300 }],
  [/\bL40S$/, 'NVIDIA’s L40S datasheet', { fp32: 91.6, tf32: 183, ...half(362), ...narrow(733), 'gb/s': 864 }],
  [
    /\bH100 PCIe/,
    'NVIDIA’s H100 datasheet',
    { fp64: 51, fp32: 51, tf32: 378, ...half(756), ...narrow(1513), 'gb/s': 2000 },
  ],
  [/\bH100 NVL/, 'NVIDIA’s H100 datasheet', { ...HOPPER_NVL, 'gb/s': 3900 }],
  [/\bH100 80GB HBM3/, 'NVIDIA’s H100 datasheet', { ...HOPPER, 'gb/s': 3350 }],
  [/\bH200 NVL/, 'NVIDIA’s H200 datasheet', { ...HOPPER_NVL, 'gb/s': 4800 }],
  [/\bH200$/, 'NVIDIA’s H200 datasheet', { ...HOPPER, 'gb/s': 4800 }],
  [/\bGH200 (120|480)GB/, 'NVIDIA’s GH200 datasheet', { ...HOPPER, 'gb/s': 4000 }],
  [/\bGH200\b/, 'NVIDIA’s GH200 datasheet', HOPPER],
  [
    /\bB200$/,
    'NVIDIA’s Blackwell datasheet',
    { fp32: 75, tf32: 1125, ...half(2250), ...narrow(4500), fp4: 9000, 'gb/s': 7700 },
  ],
  [
    /\bGB200$/,
    'NVIDIA’s Blackwell datasheet',
    { fp32: 80, tf32: 1250, ...half(2500), ...narrow(5000), fp4: 10_000, 'gb/s': 8000 },
  ],
  [/\bB300\b/, 'NVIDIA’s Blackwell Ultra datasheet', { tf32: 1125, ...half(2250), fp8: 4500 }],
  [
    /\bGB300$/,
    'NVIDIA’s Blackwell Ultra datasheet',
    { fp32: 80, tf32: 1250, ...half(2500), fp8: 5000, fp4: 15_000, 'gb/s': 8000 },
  ],
  [/\bMI210$/, 'AMD’s MI210 brochure', { fp64: 45.3, fp32: 45.3, ...half(181), int8: 181, 'gb/s': 1638 }],
  // A program sees each of the two dies as a device.
  [
    /\bMI250X$/,
    'AMD’s MI200 datasheet, for one die',
    { fp64: 47.9, fp32: 47.9, ...half(191.5), int8: 191.5, 'gb/s': 1638 },
  ],
  [
    /\bMI300A\b/,
    'AMD’s MI300A datasheet',
    { fp64: 122.6, fp32: 122.6, tf32: 490.3, ...half(980.6), ...narrow(1961.2), 'gb/s': 5300 },
  ],
  [/\bMI300X\b/, 'AMD’s MI300X datasheet', { ...MI300X, 'gb/s': 5300 }],
  [/\bMI325X\b/, 'AMD’s MI325X datasheet', { ...MI300X, 'gb/s': 6000 }],
  [/\bMI350X\b/, 'AMD’s MI350X brochure', { fp64: 72.1, fp32: 144.2, ...half(2309.6), ...narrow(4614), 'gb/s': 8000 }],
  [
    /\bMI355X\b/,
    'AMD’s MI355X brochure',
    { fp64: 78.6, fp32: 157.3, ...half(2516.6), ...narrow(5033.2), fp4: 10_066, 'gb/s': 8000 },
  ],
  [/GAUDI ?2\b/i, 'Intel’s Gaudi 3 white paper', { bf16: 432, fp8: 865, 'gb/s': 2460 }],
  [/GAUDI ?3\b/i, 'Intel’s Gaudi 3 white paper', { bf16: 1678, fp8: 1678, 'gb/s': 3700 }],
  [/\bGPU Max 1100/, 'Intel’s product specifications', { 'gb/s': 1228.8 }],
  [/\bB580\b/, 'Intel’s product specifications', { int8: 233, 'gb/s': 456 }],
  [
    /Ascend ?950DT/,
    'Huawei’s specifications of the Atlas 950, for one of 64 processors',
    { ...half(486), fp8: 919, fp4: 1783, 'gb/s': 4000 },
  ],
];

/** Nothing for a part of a device, which has only a share of its peaks. */
export function knownDevice(model: string): KnownDevice | undefined {
  const [, source, peaks] =
    (/\bMIG\b/.test(model) ? undefined : DEVICES.find(([pattern]) => pattern.test(model))) ?? [];
  return source && peaks ? { peaks, source } : undefined;
}
