// What a bus runs its audio through. Each parameter can be set on any frame.
import type { Bus } from "../earful.js";

export class Effect {
  protected constructor();
  bypass: boolean;
  readonly name: string;
  /** Each parameter's lowest and highest value. */
  readonly parameters: ReadonlyMap<string, [number, number]>;
  reset(): void;
}

type Options<Kind, Names extends keyof Kind> = Partial<Pick<Kind, Names>>;

export class Reverb extends Effect {
  constructor(
    options?: Options<Reverb, "decay" | "low_ratio" | "high_ratio" | "pre_delay" | "size" | "wet" | "dry" | "early">,
  );
  static preset(name: string): Reverb;
  static presets(): string[];
  decay: number;
  low_ratio: number;
  high_ratio: number;
  pre_delay: number;
  size: number;
  wet: number;
  dry: number;
  early: number;
  copy(): Reverb;
}

export class Band {
  constructor(kind: Band["kind"], options?: Options<Band, "hz" | "gain_db" | "q">);
  readonly kind: "peak" | "low_shelf" | "high_shelf" | "low_pass" | "high_pass";
  hz: number;
  gain_db: number;
  q: number;
}

export class Equalizer extends Effect {
  /** It copies the bands: change those of `bands`. */
  constructor(bands: readonly Band[]);
  readonly bands: readonly Band[];
  copy(): Equalizer;
}

export class Compressor extends Effect {
  constructor(
    options?: Options<
      Compressor,
      "threshold_db" | "ratio" | "attack" | "release" | "knee_db" | "makeup_db" | "sidechain"
    >,
  );
  threshold_db: number;
  ratio: number;
  attack: number;
  release: number;
  knee_db: number;
  makeup_db: number;
  readonly sidechain: Bus | null;
  readonly reduction_db: number;
  copy(): Compressor;
}

export class Echo extends Effect {
  constructor(options?: Options<Echo, "delay" | "feedback" | "cutoff_hz" | "wet" | "dry"> & { max_delay?: number });
  delay: number;
  feedback: number;
  cutoff_hz: number;
  wet: number;
  dry: number;
  copy(): Echo;
}

export {};
