/** `[start, end)`, in UTF-16 units unless the request says otherwise, so that `String.slice` takes it. */
export type Span = [number, number];
export type Finish = "end" | "length" | "copied";
export type AttentionKind = "cross" | "encoder" | "decoder";
export type Method = "alti" | "occlusion" | "rollout";
export type Format = "text" | "html" | "markdown" | "xml" | "message";

export interface Problem {
  status: number;
  title?: string;
  detail: string;
}

export interface Warning {
  code: string;
  detail: string;
}

/** What only the weights can tell is null until the model has been loaded. */
export interface Model {
  id: string;
  revision: string | null;
  loaded: boolean;
  architecture: "transformer" | "recurrent";
  family: string;
  precision: string;
  /** "*" stands for any of `languages`. */
  directions: { source: string; target: string }[];
  languages?: string[];
  translates: boolean;
  has_attention: boolean;
  has_decoder_self_attention: boolean | null;
  captures: Capture[] | null;
  methods: Method[] | null;
  layers: number | null;
  heads: number | null;
  head_size: number | null;
  encoder_layers: number | null;
  encoder_heads: number | null;
  encoder_head_size: number | null;
  width: number | null;
  vocabulary: number | null;
  limits: Record<string, number | null>;
  defaults: Record<string, number | boolean | null> | null;
  /** Also null where scores are not dot products. */
  score_scale: number | null;
}

export interface Language {
  code: string;
  name: string;
  /** Those through English included. */
  targets: string[];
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

export interface Finding {
  code: "number" | "unit" | "currency" | "time" | "length" | "placeholder" | "term" | "language";
  detail: string;
  source_span: Span | null;
  target_span: Span | null;
}

/** Risks are probabilities; null for a model without attention. */
export interface Review {
  risk: number | null;
  omitted: number | null;
  invented: number | null;
  source_words: { span: Span; risk: number | null }[];
  target_words: { span: Span; risk: number | null }[];
  findings: Finding[];
}

export interface Sentence extends Output {
  source: Side;
  warnings: Warning[];
  alternatives: Output[];
  /** With a glossary. */
  terms?: { source_span: Span; target_span: Span }[];
  review?: Review;
}

export interface Sample {
  temperature?: number;
  top_k?: number;
  top_p?: number;
  seed?: number;
}

export interface Provenance {
  /** These three are null for a text that was in the target language already. */
  model: string | null;
  revision: string | null;
  precision: string | null;
  /** As used, also where the source was detected. */
  source_lang?: string | null;
  target_lang?: string | null;
  /** The languages that a translation went through. */
  via?: string[];
  via_models?: string[];
  /** With sampling. */
  seed?: number;
  sample?: Sample;
}

export interface Translation extends Provenance {
  translation: string;
  sentences: Sentence[];
  /** For each of the request's `spans`. */
  projected?: (Span | null)[];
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
  decoder_position_bias: number[][][];
  /** [layers + 1][width] */
  decoder_hidden: number[][];
  /** [layer] */
  lens: (Candidate & { written_logprob: number })[];
  candidates: Candidate[];
}

/** What `include` may name on the sequence. All but the last two start with [layer][head][source]. */
export interface SequenceCaptures {
  keys: number[][][][];
  values: number[][][][];
  encoder_weights: number[][][][];
  encoder_queries: number[][][][];
  encoder_keys: number[][][][];
  encoder_values: number[][][][];
  encoder_position_bias: number[][][][];
  encoder_states: number[][];
  /** [encoder layers + 1][source][width] */
  encoder_hidden: number[][][];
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
  occlude?: number[];
  state?: "encoder" | "decoder";
  positions?: number[];
  set?: number[] | number[][];
  add?: number[] | number[][];
  scale?: number;
  from?: { text?: string; target?: string; source_ids?: number[]; target_ids?: number[] };
}

export interface Explanation extends Provenance {
  method: Method;
  source: Side;
  target: Side;
  score: number;
  finish: Finish;
  warnings: Warning[];
  /** [target token][source token] */
  source_attribution: number[][];
  source_words: Word[];
  target_words: Word[];
  /** [target word][source word] */
  word_attribution: number[][];
  /** Of ALTI: [target token][decoder input], and [target token]. */
  prefix_attribution?: number[][];
  source_share?: number[];
  /** With `contrast`: [source token]. */
  contrast_attribution?: number[];
  contrast?: Candidate & { step: number };
}

/** Each is [layer][head]. */
export interface HeadTables {
  importance: number[][];
  entropy: number[][];
  max_weight: number[][];
}

export type HeadReport = Provenance &
  Partial<Record<AttentionKind, HeadTables>> & {
    texts: number;
    source_tokens: number;
    target_tokens: number;
    warnings: Warning[];
  };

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
  sample?: Sample | boolean;
}

export interface AlignmentOptions {
  alignment?: boolean;
  matrix?: boolean;
  alignment_heads?: AlignmentHead[];
  format?: Format;
  /** From a source term to its translation. */
  glossary?: Record<string, string>;
  review?: boolean;
  /** In `text`; beside an array of texts, a list or null for each. */
  spans?: Span[] | (Span[] | null)[];
}

export interface TranslateRequest<T extends Text = string>
  extends TextRequest<T>,
    SearchOptions,
    AlignmentOptions {
  n_best?: number;
  split?: "sentences" | "paragraphs" | "none";
}

export interface AlignRequest<T extends Text = string> extends TextRequest<T>, AlignmentOptions {
  target?: Text;
  target_ids?: number[] | number[][];
}

/** The step routes take either `text` or `source_ids`. */
export interface SequenceRequest<T extends Text = string> extends Partial<TextRequest<T>> {
  source_ids?: number[] | number[][];
}

export interface TargetOptions {
  target?: Text;
  target_ids?: number[] | number[][];
  decimals?: number;
}

export interface ExplainRequest<T extends Text = string>
  extends SequenceRequest<T>,
    SearchOptions,
    TargetOptions {
  method?: Method;
  contrast?: Text;
  edits?: Edit[];
}

export interface HeadsRequest extends SequenceRequest<Text>, Omit<SearchOptions, "sample">, TargetOptions {
  attention?: AttentionKind[];
}

export interface InspectRequest<C extends Capture = Capture, T extends Text = string>
  extends SequenceRequest<T>,
    SearchOptions,
    TargetOptions {
  layers?: number[];
  heads?: number[];
  include?: C[];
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

/** The last event of a stream. `translation` comes from /v1/translate. */
export type Ending = Provenance & { translation?: string } & Record<string, unknown>;

export type StreamEvent<C extends Capture = never> =
  | { event: "sentence"; data: Sentence }
  | { event: "step"; data: Step<C> }
  | { event: "source"; data: Record<string, unknown> }
  | { event: "done"; data: Ending };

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
  languages(options?: CallOptions): Promise<Language[]>;
  translate<T extends Text>(
    request: TranslateRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Translation>>;
  align<T extends Text>(
    request: AlignRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Provenance & Sentence & Pick<Translation, "projected">>>;
  attention<T extends Text = string, C extends Capture = "weights" | "entropy">(
    request: InspectRequest<C, T>,
    options?: CallOptions,
  ): Promise<Reply<T, Inspection<C>>>;
  context<T extends Text = string, C extends Capture = "weights" | "context">(
    request: InspectRequest<C, T>,
    options?: CallOptions,
  ): Promise<Reply<T, Inspection<C>>>;
  explain<T extends Text = string>(
    request: ExplainRequest<T>,
    options?: CallOptions,
  ): Promise<Reply<T, Explanation>>;
  heads(request: HeadsRequest, options?: CallOptions): Promise<HeadReport>;
  tokenize<T extends Text = string>(
    request: SequenceRequest<T>,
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
