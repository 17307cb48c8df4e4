/** `[start, end)`, in UTF-16 units unless the request says otherwise, so that `String.slice` takes it. */
export type Span = [number, number];
export type Finish = "end" | "length" | "copied";
export type AttentionKind = "cross" | "encoder" | "decoder";

export interface Problem {
  status: number;
  title?: string;
  detail: string;
}

export interface Warning {
  code: string;
  detail: string;
}

export interface Model {
  id: string;
  revision: string;
  architecture: "transformer" | "recurrent";
  precision: string;
  /** "*" stands for any of `languages`. */
  directions: { source: string; target: string }[];
  languages?: string[];
  translates: boolean;
  has_attention: boolean;
  layers: number;
  heads: number;
  head_size: number;
  encoder_layers: number;
  encoder_heads: number;
  encoder_head_size: number;
  limits: Record<string, number>;
  defaults: Record<string, number | null>;
  /** null where scores are not dot products. */
  score_scale: number | null;
}

export interface Side {
  text: string;
  span: Span;
  tokens: string[];
  ids: number[];
  /** null for a token that the server added. */
  spans: (Span | null)[];
  logprobs?: number[];
}

export interface Word {
  text: string;
  span: Span;
}

export interface Link {
  source: string;
  target: string;
  source_index: number;
  target_index: number;
  source_span: Span;
  target_span: Span;
  weight: number;
}

export interface AlignmentHead {
  layer: number;
  head: number;
  shift?: boolean;
  weight?: number;
}

export interface Alignment {
  method: Record<string, unknown>;
  /** [target token][source token] */
  matrix?: number[][];
  /** [target word][source word] */
  word_matrix?: number[][];
  source_words: Word[];
  target_words: Word[];
  links: Link[];
  pharaoh: string;
}

export interface Output {
  target: Side;
  score: number;
  finish: Finish;
  alignment?: Alignment | null;
}

export interface Sentence extends Output {
  source: Side;
  warnings: Warning[];
  alternatives: Output[];
}

export interface Provenance {
  model: string;
  revision: string;
  precision: string;
}

export interface Translation extends Provenance {
  translation: string;
  sentences: Sentence[];
}

export interface Candidate {
  token: string;
  id: number;
  logprob: number;
}

/** What `include` may name on a step. Tensors start with [layer][head]. */
export interface StepCaptures {
  weights: number[][][];
  /** null where an edit masks the token. */
  scores: (number | null)[][][];
  entropy: number[][];
  query: number[][][];
  context: number[][][];
  contributions: number[][][];
  decoder_weights: number[][][];
  candidates: Candidate[];
}

/** What `include` may name on the sequence. All but `encoder_states` start with [layer][head][source]. */
export interface SequenceCaptures {
  keys: number[][][][];
  values: number[][][][];
  encoder_weights: number[][][][];
  encoder_queries: number[][][][];
  encoder_keys: number[][][][];
  encoder_values: number[][][][];
  encoder_states: number[][];
}

export type Capture = keyof StepCaptures | keyof SequenceCaptures;

export type Step<C extends Capture = never> = Candidate & { step: number; input: string } & Pick<
    StepCaptures,
    C & keyof StepCaptures
  >;

/** A reply of /v1/attention or /v1/context, holding the captures `C`. */
export type Inspection<C extends Capture = never> = Provenance & {
  source: Side;
  target: Side;
  score: number;
  finish: Finish;
  warnings: Warning[];
  layers: number[];
  heads: number[];
  steps: Step<C>[];
} & Pick<SequenceCaptures, C & keyof SequenceCaptures>;

export interface Edit {
  steps?: number[];
  layers?: number[];
  heads?: number[];
  query?: number[];
  scores?: number[];
  temperature?: number;
  mask?: number[];
  weights?: number[];
  ablate?: boolean;
  attention?: AttentionKind;
}

export type Text = string | string[];

export interface TextRequest<T extends Text = string> {
  text: T;
  model?: string;
  source_lang?: string;
  target_lang?: string;
  prompt?: string;
  guards?: boolean;
  keep?: string[];
  offsets?: "codepoints" | "utf8" | "utf16";
}

export interface SearchOptions {
  prefix?: string;
  prefix_ids?: number[];
  beam_size?: number;
  length_penalty?: number;
  min_tokens?: number;
  max_tokens?: number;
}

export interface AlignmentOptions {
  alignment?: boolean;
  matrix?: boolean;
  alignment_heads?: AlignmentHead[];
}

export interface TranslateRequest<T extends Text = string>
  extends TextRequest<T>,
    SearchOptions,
    AlignmentOptions {
  n_best?: number;
  split?: "sentences" | "paragraphs" | "none";
  format?: "text" | "html";
}

export interface AlignRequest<T extends Text = string> extends TextRequest<T>, AlignmentOptions {
  target?: Text;
  target_ids?: number[] | number[][];
}

export interface InspectRequest<C extends Capture = Capture, T extends Text = string>
  extends TextRequest<T>,
    SearchOptions {
  target?: Text;
  target_ids?: number[] | number[][];
  layers?: number[];
  heads?: number[];
  include?: C[];
  decimals?: number;
  /** How many `candidates` lists. */
  candidates?: number;
  edits?: Edit[];
}

export interface AttendRequest {
  query?: number[];
  keys?: number[][];
  values?: number[][];
  scores?: number[];
  query_projection?: number[][];
  key_projection?: number[][];
  scale?: number;
}

export interface Attended {
  scores: number[];
  weights: number[];
  entropy: number;
  context?: number[];
  /** With a projection: the vectors after it. */
  query?: number[];
  keys?: number[][];
}

/** An array of texts gives an array of replies, with a problem in place of each that failed. */
export type Reply<T extends Text, R> = T extends string ? R : (R | { error: Problem })[];

export type StreamEvent<C extends Capture = never> =
  | { event: "sentence"; data: Sentence }
  | { event: "step"; data: Step<C> }
  | { event: "source" | "done"; data: Record<string, unknown> };

export interface CallOptions {
  /** Aborting closes the connection, and the daemon drops the job. */
  signal?: AbortSignal;
}

/** The daemon's refusal. The message is the problem's `detail`. */
export class SearchlightError extends Error {
  constructor(problem: Problem, retryAfter?: number);
  status: number;
  problem: Problem;
  /** Seconds, from the Retry-After header. */
  retryAfter?: number;
}

export class Searchlight {
  /** `url` may hold a proxy's path prefix. */
  constructor(url?: string | URL, options?: { apiKey?: string });
  apiKey?: string;
  models(options?: CallOptions): Promise<Model[]>;
  translate<T extends Text>(
    request: TranslateRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Translation>>;
  align<T extends Text>(
    request: AlignRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Provenance & Sentence>>;
  attention<T extends Text, C extends Capture = "weights" | "entropy">(
    request: InspectRequest<C, T>,
    options?: CallOptions,
  ): Promise<Reply<T, Inspection<C>>>;
  context<T extends Text, C extends Capture = "weights" | "context">(
    request: InspectRequest<C, T>,
    options?: CallOptions,
  ): Promise<Reply<T, Inspection<C>>>;
  tokenize<T extends Text>(
    request: TextRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Provenance & { source: Side }>>;
  attend(request: AttendRequest, options?: CallOptions): Promise<Attended>;
  /** Events as they settle, up to `done`. An `error` event throws; leaving the loop cancels the job. */
  stream<C extends Capture = "weights">(
    route: "translate" | "align" | "attention" | "context",
    request: TranslateRequest | AlignRequest | InspectRequest<C>,
    options?: CallOptions,
  ): AsyncGenerator<StreamEvent<C>, void>;
}
