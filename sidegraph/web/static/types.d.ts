// The shapes that the server sends and that the views share. Only the type check reads this file.

type Kind = "adr" | "lesson" | "constraint" | "gotcha" | "fact" | "domain";
type Status = "proposed" | "accepted" | "rejected" | "superseded" | "retired" | "contested";
type Scope = "project" | "personal" | "global" | "session";
type AnchorState = "current" | "drifted" | "unchecked" | "ambiguous" | "lost";
type Actor = { kind: "person" | "script" | "agent" | "import" | "policy"; name: string };
type Field = { name: string; label: string; shape: string; kinds: Kind[] };

interface Given {
  writable: boolean;
  exported?: string;
  answers: { file: object };
  vocabulary: Record<"kinds" | "decisions", Kind[]> &
    Record<"statuses" | "open" | "waiting", Status[]> & { scopes: Scope[]; fields: Field[]; rules: Record<string, string> };
}

type Name = { path: string; symbol: string | null; kind?: string; line?: number | null; end_line?: number | null };
type Candidate = Name & { line: number | null; target: string; code: string };
type Anchor = Name & {
  state: AnchorState;
  line: number | null;
  recorded: Name;
  recorded_lines?: number[];
  candidates: Candidate[];
  changes?: string;
  split?: boolean;
  guessed?: boolean;
};
type Listed = { id: string; kind: Kind; title: string; status: Status; scope: Scope; date: string; forked: boolean };
type Row = Listed & { anchor?: Anchor | null; included_from?: string | null };
type Colour = [start: number, end: number, style: string];
type Finding = { path: string; line?: number; text?: string; commit?: string };
type Proof = {
  triggers: { claim: string; today: Page<Finding> | null }[];
  replay: (Page<Finding> & { commits: number; spoken: number; cut_short: boolean }) | null;
  denials?: { heeded: number; overridden: number } | null;
};
type Violation = { path: string; line: number; to: string; title: string; frozen: boolean };
type Verdict = Pick<Listed, "id" | "title"> & {
  sentence: string;
  verdict: "holds" | "violated" | "unprovable" | "missing";
  blocks: boolean;
  reason: string;
  findings: Page<Finding>;
  frozen: Page<Finding>;
  upkeep: string[];
};

interface Detail extends Listed {
  seal: string;
  author: Actor | null;
  accepted_by: Actor | null;
  included_from?: string;
  origin: { path: string; status?: Status; wide?: boolean; heading?: string; line?: number } | null;
  choice: string;
  context: string;
  reason: string;
  locked: boolean;
  tags: string[];
  anchors: Anchor[];
  evidence: (Pick<Listed, "id" | "status" | "scope"> & { statement: string; source: string })[];
  events: { verb: string; by: Actor; at: string; reason: string; undone?: boolean }[];
  rule?: object | null;
  moments: string[];
  repo_wide: boolean;
  sentence: string;
  today: Verdict | null;
  draft: object | null;
  superseded_by: string[];
  chain: Row[];
  supports: Row[];
  rivals: Detail[];
  replacing?: (Row & { changes: Record<string, [sign: string, text: string][]> })[];
  alike?: Row[];
  refusal?: string;
}

type Page<Item> = { rows: Item[]; total: number; notes?: string[] };
type Outcome = { id: string; others?: string[]; standing: string; events: string[]; instead?: string };
type Action =
  | ("accept" | "drop" | "retire" | "confirm" | "promote" | "edit" | "undo")
  | ("reanchor" | "unanchor" | "adopt" | "dismiss" | "add" | "decide_section");
type Stretch = { symbol: string | null; line: number; end_line: number; records: string[] };

interface Answers extends Record<Action, Outcome>, Record<"queue" | "attention" | "records", Page<Row>> {
  summary: { records: number; review: number; attention: number; problems: string[] };
  record: Detail;
  files: Page<{ id: string; records: number }>;
  file: {
    path: string;
    text: string;
    note: string;
    stretches: Stretch[];
    records: Record<string, Row>;
  };
  file_rules: (Row & { sentence: string; breaches: { line: number; text: string; frozen: boolean }[] })[];
  file_syntax: { colours: Colour[][]; symbols: { name: string; line: number; end_line: number; target: string }[] };
  section: { title: string; path: string; records: Detail[] };
  history_of: { history: Record<"commit" | "date" | "subject" | "reason" | "role", string>[]; notes: string[] };
  findings: Verdict;
  coverage: Page<Finding>;
  proof: Proof;
  trial: Proof & { sentence?: string; today?: Verdict };
  code: { anchors: Anchor[] };
  rules: { rules: Verdict[] };
  suggestions: { rows: { id: string }[]; notes: string[] };
  areas: { nodes: { slug: string }[]; violations: Page<Violation>; notes: string[]; lenses: Record<string, string> };
}

type Place = { view: string; id: string; line: number; filters: Record<string, string> };
type View = { name: string; title: string; key: string; show(into: HTMLElement, at: Place): unknown };

/** With `counts`, nothing was written. Otherwise `id` is drawn anew, or with `moveOn` the next if it has left the list. */
type ListNews = { id?: string; moveOn?: boolean; counts?: object };

/** The element that `h` makes of a name such as `a.card`. */
type Made<Name extends string> = Name extends `${infer Tag}.${string}`
  ? Made<Tag>
  : Name extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Name]
    : HTMLElement;

interface HTMLElementEventMap {
  news: CustomEvent<ListNews>;
}
