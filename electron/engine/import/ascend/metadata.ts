// The small files beside the data of the host or a device, and the clocks that they describe.
import type { ProblemLog } from '../../model/problems.ts';
import { Clock } from './clock.ts';
import { readText } from './records.ts';

/** At this frequency the host's ticks are nanoseconds of its monotonic clock. */
const MONOTONIC_MHZ = 1000;

/** For a device that does not give its own. */
const USUAL_DEVICE_MHZ = 50;

const FLIPS_FROM_DRIVER = 0x072211;
const PLATFORMS_WITHOUT_FLIPS = [0, 2, 11];
const V6_PLATFORMS = [15, 16];

export interface Metadata {
  pid?: bigint;
  platform?: bigint;
  driver?: bigint;
  hostMhz?: number;
  deviceMhz?: number;
  /** When the collection began, by the wall clock and by the monotonic one. */
  startUs?: bigint;
  startMonotonicNs?: bigint;
  /** One moment, by the monotonic clock and by both counters, and how many host ticks the readings are apart. */
  monotonicNs?: bigint;
  hostTicks?: bigint;
  deviceTicks?: bigint;
  delayTicks?: bigint;
}

const whole = (value: unknown) => (/^\d{1,20}$/.test(String(value)) ? BigInt(String(value)) : undefined);
const positive = (value: unknown) => (Number(value) > 0 && Number(value) < 1e6 ? Number(value) : undefined);
const logged = (log: string, key: string) => whole(new RegExp(`^\\s*${key}\\s*:\\s*(\\d+)`, 'm').exec(log)?.[1]);

/** It has only the keys that the files give. */
export async function readMetadata(find: (prefix: string) => string[], problems: ProblemLog): Promise<Metadata> {
  const textOf = (prefix: string) => readText(find(prefix).slice(0, 1), problems);
  const jsonOf = async (prefix: string) => {
    const text = await textOf(prefix);
    try {
      return text ? JSON.parse(text) : undefined;
    } catch {
      problems.add('damaged-record', { byte: 0, excerpt: prefix });
    }
  };
  const [info, start, logs, deviceLog] = await Promise.all([
    jsonOf('info.json'),
    jsonOf('start_info'),
    textOf('host_start.log'),
    textOf('dev_start.log'),
  ]);
  const hostLog = logs.slice(Math.max(0, logs.indexOf('[Host]')));
  const frequency = Array.isArray(info?.CPU) ? info.CPU.at(-1)?.Frequency : undefined;
  const metadata: Metadata = {
    pid: whole(info?.pid),
    platform: whole(info?.platform_version),
    driver: whole(info?.drvVersion),
    hostMhz: info ? (frequency ? positive(frequency) : MONOTONIC_MHZ) : undefined,
    deviceMhz: positive(info?.DeviceInfo?.[0]?.hwts_frequency),
    startUs: whole(start?.collectionTimeBegin),
    startMonotonicNs: whole(start?.clockMonotonicRaw),
    monotonicNs: logged(hostLog, 'clock_monotonic_raw'),
    hostTicks: logged(hostLog, 'cntvct'),
    delayTicks: logged(hostLog, 'cntvct_diff'),
    deviceTicks: logged(deviceLog, 'cntvct'),
  };
  return Object.fromEntries(Object.entries(metadata).filter(([, value]) => value !== undefined));
}

export const isV6 = ({ platform }: Metadata): boolean => V6_PLATFORMS.includes(Number(platform));

export const recomputesBatches = (metadata: Metadata): boolean =>
  Number(metadata.driver) >= FLIPS_FROM_DRIVER &&
  !PLATFORMS_WITHOUT_FLIPS.includes(Number(metadata.platform)) &&
  !isV6(metadata);

/** The clocks of one capture. Without its anchors, a clock's first record is put at the start of the collection. */
export class Clocks {
  readonly originSeconds: number;
  private readonly startNs: number;

  constructor(
    private readonly host: Metadata,
    private readonly problems: ProblemLog,
  ) {
    const { startUs = 0n } = host;
    this.originSeconds = Number(startUs / 1_000_000n);
    this.startNs = Number(startUs % 1_000_000n) * 1000;
  }

  ofHost(firstTicks?: bigint): Clock {
    const { hostMhz, hostTicks, startMonotonicNs } = this.host;
    if (hostMhz === MONOTONIC_MHZ && startMonotonicNs !== undefined)
      return new Clock(startMonotonicNs, this.startNs, hostMhz);
    return this.anchored(this.host, hostTicks, hostMhz) ?? this.guessed('host', firstTicks, hostMhz ?? MONOTONIC_MHZ);
  }

  ofDevice(name: string, own: Metadata, firstTicks?: bigint): Clock {
    const metadata = { ...this.host, ...own };
    return (
      this.anchored(metadata, own.deviceTicks, metadata.deviceMhz) ??
      this.guessed(name, firstTicks, metadata.deviceMhz ?? USUAL_DEVICE_MHZ)
    );
  }

  private anchored({ monotonicNs, delayTicks, hostMhz }: Metadata, ticks?: bigint, mhz?: number): Clock | undefined {
    const { startMonotonicNs } = this.host;
    if (monotonicNs === undefined || startMonotonicNs === undefined || ticks === undefined || !mhz) return undefined;
    const delayNs = Math.floor((Number(delayTicks ?? 0) * 1000) / (hostMhz ?? MONOTONIC_MHZ));
    return new Clock(ticks, this.startNs + Number(monotonicNs - startMonotonicNs) + delayNs, mhz);
  }

  private guessed(name: string, firstTicks: bigint | undefined, mhz: number): Clock {
    if (firstTicks !== undefined) this.problems.add('no-clock', { byte: 0, excerpt: name });
    return new Clock(firstTicks ?? 0n, this.startNs, mhz);
  }
}
