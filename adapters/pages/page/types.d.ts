// The JSON that the pages draw, which docs/dashboard.md describes.

/** Chart.js 3, which a plain script defines. */
// biome-ignore lint/suspicious/noExplicitAny: only figure.js touches it
declare const Chart: any;

type Column = (number | null)[];
type Glossary = Record<string, string>;

interface Quantity {
  value: number;
  low?: number;
  high?: number;
}

interface Outcome {
  fit: string;
  as_of: string;
  status: string;
  verdict?: string;
  n: number;
  unit: string;
  flags: string[];
  legs?: string[];
  /** What its state means for this fit and this data. */
  why?: string;
}

interface Estimate extends Outcome {
  params: Record<string, Quantity | undefined>;
  hedge?: { ratios: Record<string, number>; low?: Record<string, number>; high?: Record<string, number> };
}

/** How a series' times read. */
interface Clock {
  /** The market's, unless that is UTC. */
  zone?: string;
  /** Its samples are of dates, each given as midnight UTC. */
  dated?: boolean;
  /** Its input had no dates, so its times count from 1970. */
  made_up?: boolean;
}

/** A volatility over a year: a share of the price if `relative`. With no trading hours, a length is `assumed`. */
interface Annual extends Quantity {
  relative: boolean;
  assumed?: "day" | "year";
}

interface Row extends Outcome, Clock {
  series: string;
  last: number | null;
  received?: number;
  alerts: string[];
  directions?: Record<string, "up" | "down">;
  mark?: { time: string; last: number; z?: number };
  unit_seconds?: number;
  realized_annual?: Annual;
  half_life?: Quantity;
  z?: Quantity;
  window_z?: Quantity;
  p_value?: Quantity;
  realized_vol?: Quantity;
  annual?: Quantity;
  relative?: Quantity;
  day_assumed?: boolean;
  hurst?: Quantity;
}

interface Alert {
  series: string;
  kind: string;
  state: "on" | "off";
  time: string;
  /** The date of the daily session that ended at `time`, as midnight UTC. */
  session?: string;
  text: string;
  symbol?: string;
  restored?: boolean;
}

interface AlertSummary {
  active: Alert[];
  recent: Alert[];
  active_count: number;
  sent: number;
  fired: Record<string, number>;
}

interface Parameter {
  name: string;
  unit: string;
  meaning: string;
  history: { value?: Column; low?: Column; high?: Column; sharpest?: { time: number; values: number[] } };
}

interface StateChange {
  at: number;
  time: number;
  state: string;
  flags: string[];
  after_missed?: boolean;
}

interface Fit {
  name: string;
  summary: string;
  headline: string[];
  roles: string[];
  curve_names: string[];
  model: string;
  options: Record<string, string | undefined>;
  why: string;
  /** The words that mean something else here than in the page's glossary. */
  glossary: Glossary;
  /** Why each parameter and curve that is absent is so. */
  absent: Record<string, string | undefined>;
  estimate: Estimate;
  curves: Record<string, Record<string, number[]> | undefined>;
  states: StateChange[];
  changes: { of_state: number; of_flags: number; whole_from: number };
  parameters: Parameter[];
}

interface SeriesFacts {
  kind: "symbol" | "spread" | "hedged_spread" | "group";
  legs?: string[];
  weights?: number[];
  settings: string;
  max_age?: number;
  hedge_window?: number;
  /** Absent if it holds all samples. */
  window?: number;
  samples: number;
  bars: boolean;
  benchmark?: string;
  horizon?: { steps?: number; days?: number };
}

type ForecastName = "next" | "q01" | "q99" | "step_q01" | "step_q99";

interface SeriesPage {
  /** In a report: it has only its main histories, and no samples or curves. */
  outline?: boolean;
  row: Row;
  about: SeriesFacts;
  ratios: { leg: string; history: Parameter["history"] }[];
  transform: string;
  dt: number;
  samples: {
    window: number;
    time: number[];
    values: number[][];
    breaks: number[];
    stride: number;
    outline?: { time: number[]; values: number[][]; breaks: number[] };
    covered: number;
    exact_times: boolean;
    jumps: { time: number; leg: number; size: number; times_usual: number; undone: boolean }[];
    jumps_found: number;
  };
  solves: {
    stride: number;
    count: number;
    missed: number;
    time: number[];
    last: Column;
    holes: number[];
    even?: number[];
  };
  /** Those made within the window: of the return over the horizon, and of the next step. An outline has none. */
  forecasts?: { thinned: boolean; time: number[] } & Record<ForecastName, Column>;
  alerts_left_out: { kind: string; count: number; until: number }[];
  fits: Fit[];
  alerts: Alert[];
}

interface DaemonStatus {
  uptime: number;
  ticks: number;
  estimates: number;
  shedding: boolean;
  recording: boolean;
  journal: { state: string };
  feeds: { endpoint: string; bound: boolean; state: string; silent: number }[];
}

interface Update {
  now: number;
  status: DaemonStatus;
  warming: boolean;
  faults: string[];
  irregular: string[];
  alerts: AlertSummary;
  rows: Row[];
  gone?: string[];
  glossary?: Glossary;
}

type Measure = "overall" | "behind" | "pinball" | "volatility" | "reversion" | "reversion_slope";

interface Score extends Partial<Record<Measure | `${Measure}_${"low" | "high"}`, number>> {
  rank: number;
  settings: string;
  forecasts: number;
  breaches: { fit: string; part: string; forecasts: number; share: number }[];
  calibration?: { level: number; share: number; baseline: number }[];
}

/** What every report says of how it was made. */
interface ReportFacts {
  version: string;
  glossary: Glossary;
  title: string;
  input: string[];
  settings: string[];
  recipe: { command: string; files: { name: string; text: string }[] };
  left_out: string[];
}

interface BacktestReport extends ReportFacts {
  extent?: [number, number];
  variant: string;
  scores: { terms: string; why_none?: string; rows: Score[] };
  alerts: AlertSummary;
  rows: Row[];
  pages: SeriesPage[];
}

interface ListedPair {
  a: string;
  b: string;
  passes: boolean;
  verdict: string;
  hedge: number;
  p_value: number;
  q_value: number;
  half_life: number | null;
  z: number | null;
  mean: number;
  n: number;
  spread?: { samples: number; time: number[]; values: number[]; entry_low?: number; entry_high?: number };
}

interface PairReport extends ReportFacts {
  clock: Clock;
  unit: string;
  logarithms: boolean;
  cost: string;
  scan: string[];
  pairs: ListedPair[];
  walk?: { conclusions: string[]; table: string[][] };
}

/** What a page knows besides a row. */
interface Context {
  glossary: Glossary;
  /** The daemon's clock; a report has none. */
  now?: number;
  allFeedsStale?: boolean;
}

/** A colour is the name of a variable in style.css. */
interface Layer {
  label: string;
  colour: string;
  x: number[];
  y?: Column;
  low?: Column;
  high?: Column;
  style?: "area" | "dots" | "dashed" | "thin" | "joined dots";
}

interface Axis {
  title: string;
  time?: boolean;
  log?: boolean;
  labels?: string[];
  /** It holds all of the lines, and only as much of the bands as suits them. */
  fitted?: boolean;
  min?: number;
  max?: number;
}

/** A vertical line. */
interface Mark {
  x: number;
  label: string;
  colour: string;
  dashed?: boolean;
  /** It is the end of an alert. */
  ends?: boolean;
  /** The axis goes on to the right to hold it. */
  widens?: boolean;
}

/** A shaded stretch of the x axis. */
interface Spell {
  from: number;
  to: number;
  label: string;
  colour: string;
}

type Point = { x: number; y: number };
type Extent = { min: number; max: number };

interface Scale extends Extent {
  type: string;
  ticks: { value: number }[];
  getPixelForValue(value: number): number;
  getValueForPixel(pixel: number): number;
}

/** A chart of Chart.js, with our marks and spells beside its data. */
interface Drawing {
  ctx: CanvasRenderingContext2D;
  scales: { x: Scale; y: Scale };
  data: { marks: Mark[]; spells: Spell[] };
  options: object;
  chartArea: { left: number; right: number; top: number; bottom: number; width: number; height: number };
  update(): void;
  destroy(): void;
}

/** `values` has a run of `y.length` for each x. */
interface Grid {
  x: number[];
  y: number[];
  values: Column;
}

interface Plot {
  x: Axis;
  y: Axis;
  layers: Layer[];
  marks?: Mark[];
  spells?: Spell[];
  grid?: Grid;
}

/** With no plot, the note says why. */
interface FigureSpec {
  title: string;
  value?: string;
  note: string;
  wide?: boolean;
  plot?: Plot;
}
