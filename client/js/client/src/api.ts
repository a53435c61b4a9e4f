// Generated from the OpenAPI document by `fernery manage generate_clients`.

export type Anchors = { anchors: Array<string> };
export type Briefing = { context: string; rules: string; ids: Array<string>; receipts: Array<string>; tokens: number };
export type Item = { name: string; ids: Array<string> };
export type AttachmentData = { id: string; name: string; media_type: string; size: number; sha256: string; url: string | null };
export type MemoryData = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null };
export type HitExplanation = { parts: Record<string, number>; highlights: Array<Array<number>> };
export type Via = { id: string; kind: string };
export type Citation = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; score: number; relevance: number; match: string; conflicts: Array<MemoryData>; quote: string; explain?: HitExplanation; via?: Via };
export type Dispute = { cited: MemoryData; other: MemoryData };
export type Answer = { answer: string; kind: string; known: boolean; value: string | null; items: Array<Item>; citations: Array<Citation>; conflicts: Array<Dispute>; method: string; outside_knowledge: string | null; truncated: boolean; warnings: Array<string> };
export type Context = { context: string; ids: Array<string>; warnings: Array<string> };
export type Listing = { items: Array<MemoryData>; next_cursor: string | null };
export type Hit = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; score: number; relevance: number; match: string; conflicts: Array<MemoryData>; explain?: HitExplanation; via?: Via };
export type Stage = { name: string; ms: number; count: number; candidates: Array<string> };
export type Explanation = { embedded_as: string; authors: Array<string>; periods: Array<Array<string>>; confidence: number; stages: Array<Stage> };
export type Step = { id: string; label: string };
export type Recalled = { hits: Array<Hit>; refusal: string | null; warnings: Array<string>; explain?: Explanation; path?: Array<Step> };
export type Diagnostics = { redundancy: number; novelty: number; entropy: number; dimension: number | null; pressure: number; sampled: number; histogram: Array<number> };
export type Stats = { memories: number; types: Record<string, number>; collections: Record<string, number>; statuses: Record<string, number>; pinned: number; passages: number; embedder: string | null; unembedded: number; pending_jobs: number; diagnostics?: Diagnostics };
export type Report = { id: string; kind: "injected" | "lesson" | "work" | "compressed" | "snapshot" | "checked"; at: string; session?: string; subject?: string; outcome?: string; signature?: string; instead?: string; steps?: Array<string>; files?: Array<string>; anchors?: Array<string>; digests?: Record<string, string>; ids?: Array<string>; strategy?: string; tokens_before?: number; tokens_after?: number; before?: string; after?: string };
export type Reported = { recorded: number };
export type GivenFile = { filename?: string | null; data?: string | null; id?: string | null };
export type Added = { id: string; status: string; superseded: Array<string>; why: Record<string, string>; conflicts: Array<MemoryData>; flagged: Array<string>; redacted: Array<string>; warnings: Array<string> };
export type Message = { role?: string | null; content?: string; author?: string | null; at?: string | null; external_id?: string | null };
export type AddedConversation = { results: Array<Added>; thread: string };
export type NewMemory = { text: string; type?: "semantic" | "episodic" | "procedural" | null; kind?: string | null; title?: string | null; author?: string | null; thread?: string | null; source?: string | null; page?: number | null; url?: string | null; collection?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; entities?: Array<string> | null; external_id?: string | null; key?: string | null; evidence?: "direct" | "inferred" | "manual" | "system" | null; pinned?: boolean | null; impersonal?: boolean | null; importance?: number | null; verified_at?: string | null; at?: string | null; valid_from?: string | null; valid_until?: string | null; ttl_days?: number | null; attachments?: Array<GivenFile> | null; redact?: boolean; supersedes?: Array<string> | null };
export type AddedMany = { results: Array<Added> };
export type Dismissed = { id: string; status: string };
export type Feedback = { id: string; helpful: number; unhelpful: number };
export type UpdatedMemory = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; redacted: Array<string> };
export type Deleted = { deleted: number };
export type Snapshot = { as_of: string; known_at: string; items: Array<MemoryData>; next_cursor: string | null };
export type ConflictData = { id: string; earlier: MemoryData; later: MemoryData; why: string; raised_at: string; status: string; kept: string | null; settled_by: string | null; settled_at: string | null };
export type Conflicts = { conflicts: Array<ConflictData>; total: number; next_cursor: string | null };
export type Change = { at: string; reason: string };
export type Version = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; known_from: string; known_until: string | null; superseded_by: string | null; why: string | null; changes: Array<Change> };
export type History = { versions: Array<Version>; truncated: boolean };
export type PremiseData = { id: string | null; state: string; was: string | null; now: string | null; now_id: string | null; owner: string | null; origin: string | null; now_origin: string | null };
export type Strategy = { text: string; derived: boolean };
export type Applied = { id: string; collection: string; scenario: string; choice: string; reasoning: string | null; recorded_at: string; status: string; verdict: string; confidence: number; held: number; applied: number; last_applied_at: string | null; premises: Array<PremiseData>; changed: Array<PremiseData>; caused_by: Array<string>; influenced_by: Array<string>; led_to: Array<string>; replaces: string | null; replaced_by: Array<string>; strategy: Strategy | null; rewrite: string | null; redacted: Array<string>; warnings: Array<string>; instead: string | null };
export type Precedent = { id: string; collection: string; scenario: string; choice: string; reasoning: string | null; recorded_at: string; status: string; verdict: string; confidence: number; held: number; applied: number; last_applied_at: string | null; premises: Array<PremiseData>; changed: Array<PremiseData>; caused_by: Array<string>; influenced_by: Array<string>; led_to: Array<string>; replaces: string | null; replaced_by: Array<string>; strategy: Strategy | null; rewrite: string | null; score: number; matched_by: string | null; shared: Array<string> };
export type Precedents = { precedents: Array<Precedent>; warnings: Array<string> };
export type Recorded = { id: string; collection: string; scenario: string; choice: string; reasoning: string | null; recorded_at: string; status: string; verdict: string; confidence: number; held: number; applied: number; last_applied_at: string | null; premises: Array<PremiseData>; changed: Array<PremiseData>; caused_by: Array<string>; influenced_by: Array<string>; led_to: Array<string>; replaces: string | null; replaced_by: Array<string>; strategy: Strategy | null; rewrite: string | null; redacted: Array<string>; warnings: Array<string> };
export type Decomposed = { statements: Array<string>; ids: Array<string>; method: string; origin: string | null; owner: string | null; warnings: Array<string> };
export type Child = { id: string; kind: string; label: string; size: number; themes: Array<string>; medoid_text: string | null; is_leaf: boolean; owner: string | null; origin: string | null };
export type Parent = { id: string; weight: number };
export type Card = { id: string; kind: string; label: string; size: number; type: string | null; collection: string | null; owner: string | null; themes: Array<string>; entities: Array<string>; medoid: MemoryData | null; path: Array<Step>; children: Array<Child>; memories: Array<MemoryData>; next_cursor: string | null; truncated: boolean; pending: number; summary: string | null; memory?: MemoryData; parents?: Array<Parent>; novelty?: number | null };
export type EdgeData = { source: string; target: string; kind: string; weight: number };
export type Reached = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; score: number; via: EdgeData };
export type Explored = { seeds: Array<string>; hits: Array<Reached>; truncated: boolean; why: string | null };
export type Gathered = { hits: Array<Hit>; count: number; items: Array<Item>; truncated: boolean; refusal: string | null; warnings: Array<string> };
export type NodeData = { id: string; text: string; title: string | null; type: string; kind: string | null; at: string; valid_from: string; valid_until: string | null; status: string; pinned: boolean; collection: string; origin: string | null; owner: string | null; novelty: number | null };
export type Graph = { nodes: Array<NodeData>; edges: Array<EdgeData>; truncated: boolean; why: string | null };
export type JobData = { job_id: string; kind: string; status: string; source: string; collection: string | null; stage: string; progress: number; added: number; updated: number; removed: number; unchanged: number; warnings: Array<string>; error: string | null; report: Record<string, unknown>; created_at: string; finished_at: string | null };
export type Nested = { id: string; parent: string | null };
export type Linked = { id: string; text: string; title: string | null; type: string; kind: string | null; at: string; valid_from: string; valid_until: string | null; status: string; pinned: boolean; collection: string; origin: string | null; owner: string | null; novelty: number | null; weight: number; outgoing: boolean };
export type Opened = { memory: MemoryData; inside: NodeData | null; children: Array<NodeData>; links: Record<string, Array<Linked>>; parents: Array<Parent>; novelty: number | null; derived_from: Array<NodeData>; derivations: Array<NodeData>; truncated: boolean; why: string | null };
export type AddedImage = { job_id: string; kind: string; status: string; source: string; collection: string | null; stage: string; progress: number; added: number; updated: number; removed: number; unchanged: number; warnings: Array<string>; error: string | null; report: Record<string, unknown>; created_at: string; finished_at: string | null; id: string | null; method: string };
export type RecalledImages = { hits: Array<Hit>; refusal: string | null; warnings: Array<string>; method: string; explain?: Explanation; path?: Array<Step> };
export type Exported = { job_id: string; kind: string; status: string; source: string; collection: string | null; stage: string; progress: number; added: number; updated: number; removed: number; unchanged: number; warnings: Array<string>; error: string | null; report: Record<string, unknown>; created_at: string; finished_at: string | null; filename: string; count: number | null; size: number | null; url: string | null; data: string | null };
export type AgentHit = { id: string; space: string; text: string; type: string; kind: string | null; title: string | null; author: string | null; thread: string | null; source: string | null; page: number | null; url: string | null; collection: string; tags: Array<string>; metadata: Record<string, unknown>; entities: Array<string>; external_id: string | null; key: string | null; evidence: string; evidence_count: number; status: string; pinned: boolean; impersonal: boolean; importance: number | null; verified_at: string | null; at: string; valid_from: string; valid_until: string | null; recorded_at: string; about_from: string | null; about_until: string | null; attachments: Array<AttachmentData>; origin: string | null; outdated: string | null; owner: string | null; score: number; relevance: number; match: string; conflicts: Array<MemoryData>; agent: string; explain?: HitExplanation; via?: Via };
export type Asked = { hits: Array<AgentHit>; asked: Array<string>; refusal: string | null; warnings: Array<string> };
export type ResolvedOffer = { id: string; memory_id: string; sender: string; recipient: string; note: string; collection: string; status: string; created_at: string; expires_at: string; copy: Added | null };
export type OfferData = { id: string; memory_id: string; sender: string; recipient: string; note: string; collection: string; status: string; created_at: string; expires_at: string };
export type OfferList = { offers: Array<OfferData>; total: number; next_cursor: string | null };
export type TargetData = { department: string; status: string };
export type ClaimData = { id: string; text: string; kind: string; owner: string; scope: string; valid_from: string; valid_until: string | null; due_at: string | null; authorised_by: string; evidence: Array<string>; support: number; status: string; disputed: boolean };
export type ChainStep = { claim: string; after: string | null; via: string | null };
export type ChainData = { contributors: Array<string>; steps: Array<ChainStep> };
export type AnswerData = { id: string; question: string; asker: string; asked_at: string; expires_at: string; status: string; scope: string; budget: number; targets: Array<TargetData>; claims: Array<ClaimData>; chains: Array<ChainData> };
export type RootData = { evidence: Array<string>; who: string | null; department: string | null; is_document: boolean; adds: number; fell: string | null };
export type VerifierData = { member: string; department: string | null; adds: number; is_blind: boolean };
export type VerificationData = { id: string; claim: string; verifier: string; question: string; answer: string; status: string };
export type DisagreementData = { id: string; why: string; sides: Array<ClaimData> };
export type ClaimDetail = { id: string; text: string; kind: string; owner: string; scope: string; valid_from: string; valid_until: string | null; due_at: string | null; authorised_by: string; evidence: Array<string>; support: number; status: string; disputed: boolean; roots: Array<RootData>; could_lose: number; after_losing: Array<number>; best_verifiers: Array<VerifierData>; rests_on: Array<string>; memories: Array<string>; verifications: Array<VerificationData>; disagreements: Array<DisagreementData> };
export type Done = { id: string; status: string };
export type BridgeData = { entity: string; owners: Array<string>; claims: number };
export type Claims = { claim?: ClaimDetail; items?: Array<ClaimData>; next_cursor?: string | null; disagreements?: Array<DisagreementData>; bridges?: Array<BridgeData> };
export type DepartmentData = { id: string; name: string; parent: string | null; depth: number; people: number; answering: string; reads: boolean; space: string | null; memories: number | null };
export type ProjectData = { id: string; name: string; space: string; memories: number };
export type OrganisationData = { id: string; name: string; role: string; writes: boolean; department: string | null; space: string; memories: number; departments: Array<DepartmentData>; projects: Array<ProjectData> };
export type Organisations = { organisations: Array<OrganisationData> };
export type ActivityData = { id: string; at: string; action: string; actor: string | null; text: string; about: string | null };
export type ActivityPage = { items: Array<ActivityData>; next_cursor: string | null };
export type Incoming = { id: string; question: string; asker: string; asked_at: string; expires_at: string; status: string; department: string; would_leave: Array<ClaimData>; left: Array<ClaimData> };
export type QuestionHead = { id: string; question: string; asker: string; asked_at: string; expires_at: string; status: string };
export type RequestData = { id: string; question: string; requester: string | null; answer_goes_to: string; status: string; at: string };
export type Questions = { answer?: AnswerData; incoming?: Incoming; asked?: Array<QuestionHead>; inbox?: Array<QuestionHead>; to_verify?: Array<RequestData>; to_judge?: Array<VerificationData> };
export type ShareData = { status: string; id: string | null; share: string | null; space: string | null; to: Array<string>; answerable: boolean; superseded: Array<string>; conflicts: Array<string> };
export type StepData = { number: number; title: string; text: string };
export type FileData = { path: string; size: number; data: string | null };
export type SkillData = { id: string; name: string; description: string; kind: string; version: number; triggers: Array<string>; owner: string | null; origin: string | null; label: string | null; steps: Array<StepData>; files: Array<FileData>; file: string; content: string; encoding: string; next_offset: number | null };
export type ListedSkill = { id: string; name: string; description: string; kind: string; version: number; triggers: Array<string>; owner: string | null; origin: string | null; label: string | null; score: number | null; triggered_by: Array<string> };
export type SkillList = { skills: Array<ListedSkill>; total: number; next_cursor: string | null; warnings: Array<string> };

export interface Tools {
  /** The files, functions and commits that a repository's memories point at. */
  companion_anchors: { arguments: { repository: string; id?: string | null }; data: Anchors };
  /** The rules, memories and skills that a coding agent should be given now, within a budget. */
  companion_context: { arguments: { repository: string; starting?: boolean; prompt?: string; failure?: string; intent?: "read" | "edit" | "debug" | "discover" | null; boosts?: Record<string, number>; tokens?: number; fill?: number; seen?: Array<string> }; data: Briefing };
  /** Answer a question from memory: a fact, who, when, a list or a count. Cites its memories, shows conflicts, and says when memory does not know. */
  memory_answer: { arguments: { query: string; spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; outside_knowledge?: boolean }; data: Answer };
  /** The sentences that best answer a question, dated and attributed, within a budget of characters: ready to put in a prompt. */
  memory_context: { arguments: { query: string; spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; min_relevance?: number | null; hops?: number; chars?: number }; data: Context };
  /** Read one memory in full, by id, or the current one under a key. */
  memory_get: { arguments: { id?: string | null; key?: string | null; collection?: string | null; as_of?: string | null; known_at?: string | null }; data: MemoryData };
  /** List memories, newest first. Pass `next_cursor` back as `cursor` for the next page. */
  memory_list: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; status?: "current" | "superseded" | "expired" | "dismissed" | "archived" | "all"; pinned?: boolean | null; limit?: number; cursor?: string | null }; data: Listing };
  /** Find the memories that answer a question, best first. Name people and dates if you know them. Returns nothing when nothing stored is about it. A question about the past also finds what has been superseded, marked so. */
  memory_recall: { arguments: { query: string; spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; min_relevance?: number | null; hops?: number; k?: number; rerank?: boolean; explain?: boolean; intent?: "read" | "edit" | "debug" | "discover" | null; boosts?: Record<string, number> | null; topic?: string | null; beam?: number | null }; data: Recalled };
  /** Count memories by type, collection and status, and show the state of the index and how varied the memories are. */
  memory_stats: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; diagnostics?: boolean }; data: Stats };
  /** Record what was injected, learned, compressed or checked. Each event stands alone: those before a refused one are kept. */
  companion_report: { arguments: { repository: string; events: Array<Report> }; data: Reported };
  /** Remember one fact, event or rule. It can be recalled at once. Saying it again stores no second copy. To replace something, reuse its `key` or name it in `supersedes`. */
  memory_add: { arguments: { text: string; type?: "semantic" | "episodic" | "procedural" | null; kind?: string | null; title?: string | null; author?: string | null; thread?: string | null; source?: string | null; page?: number | null; url?: string | null; collection?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; entities?: Array<string> | null; external_id?: string | null; key?: string | null; evidence?: "direct" | "inferred" | "manual" | "system" | null; pinned?: boolean | null; impersonal?: boolean | null; importance?: number | null; verified_at?: string | null; at?: string | null; valid_from?: string | null; valid_until?: string | null; ttl_days?: number | null; attachments?: Array<GivenFile> | null; redact?: boolean; supersedes?: Array<string> | null }; data: Added };
  /** Remember chat messages word for word, each as an event under its own speaker. Sending the same conversation again, with its `thread`, adds only the new messages. */
  memory_add_conversation: { arguments: { messages: Array<Message>; thread?: string | null; collection?: string | null; source?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; at?: string | null; redact?: boolean }; data: AddedConversation };
  /** Remember up to 1,000 memories, in order. All are stored, or none. */
  memory_add_many: { arguments: { items: Array<NewMemory> }; data: AddedMany };
  /** Replace a text that was never true. The new version keeps the other fields and the time it holds for. If the old text was true until something changed, use memory_add instead. */
  memory_correct: { arguments: { id: string; text: string; redact?: boolean }; data: Added };
  /** Keep a memory or a decision out of all results, and stop it from being inferred again. Nothing is erased: `restore` brings it back. */
  memory_dismiss: { arguments: { id: string; restore?: boolean }; data: Dismissed };
  /** Say whether a recalled memory helped. This moves its rank a little. */
  memory_feedback: { arguments: { id: string; helpful?: boolean }; data: Feedback };
  /** Pin or unpin a memory. A pinned memory ranks a little higher. */
  memory_pin: { arguments: { id: string; pinned?: boolean }; data: MemoryData };
  /** Edit a memory in place. It keeps its id, and the earlier state is kept as a revision. Omitted fields stay; null clears one. `attachments` replaces the list: name by id those to keep, for the others are erased. */
  memory_update: { arguments: { id: string; type?: "semantic" | "episodic" | "procedural" | null; kind?: string | null; title?: string | null; author?: string | null; thread?: string | null; source?: string | null; page?: number | null; url?: string | null; collection?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; entities?: Array<string> | null; external_id?: string | null; key?: string | null; evidence?: "direct" | "inferred" | "manual" | "system" | null; pinned?: boolean | null; impersonal?: boolean | null; importance?: number | null; verified_at?: string | null; at?: string | null; valid_from?: string | null; valid_until?: string | null; ttl_days?: number | null; attachments?: Array<GivenFile> | null; redact?: boolean; text?: string | null }; data: UpdatedMemory };
  /** Erase memories or decisions for good, by id, by source, or a whole collection. A memory's earlier versions and its corrections go with it. This cannot be undone. */
  memory_delete: { arguments: { id?: string | null; ids?: Array<string> | null; collection?: string | null; source?: string | null }; data: Deleted };
  /** What was true at a time (`as_of`), going by what had been recorded by a time (`known_at`). Each defaults to now. */
  memory_asof: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; query?: string | null; limit?: number; cursor?: string | null }; data: Snapshot };
  /** Pairs of facts that may not both hold, newest first. Both stay current until memory_resolve settles them. */
  memory_conflicts: { arguments: { status?: "open" | "settled"; settled_by?: Array<"rule" | "model" | "caller"> | null; id?: string | null; spaces?: Array<string> | null; collection?: string | null; as_of?: string | null; known_at?: string | null; limit?: number; cursor?: string | null }; data: Conflicts };
  /** Every version of a memory, or of what is known about an entity, oldest first: when each held, when it was known, and why it ended. */
  memory_history: { arguments: { id?: string | null; entity?: string | null; collection?: string | null; as_of?: string | null; known_at?: string | null }; data: History };
  /** Settle a conflict by keeping one fact or both. The other becomes history. A settlement can be changed: keeping both undoes an automatic supersession. */
  memory_resolve: { arguments: { id: string; keep: string }; data: ConflictData };
  /** Say whether a precedent held when it was applied, which moves its confidence. A different actual_choice is recorded as a new decision, and offered first from then on. */
  decision_outcome: { arguments: { id: string; held?: boolean | null; actual_choice?: string | null; reasoning?: string | null; redact?: boolean }; data: Applied };
  /** Before deciding, find earlier decisions that bear on the situation. Each has a verdict: applicable, or review, with what its premises were and what they are now. */
  decision_recall: { arguments: { situation: string; k?: number; generalize?: boolean; as_known_then?: boolean; include_all?: boolean; collection?: string | null; as_of?: string | null; known_at?: string | null }; data: Precedents };
  /** Record what was decided, why, and the memories it rests on, so that it can serve as a precedent and is flagged when one of them changes. */
  decision_record: { arguments: { scenario: string; choice: string; reasoning?: string | null; premises?: Array<string> | null; caused_by?: Array<string> | null; influenced_by?: Array<string> | null; rewrite?: boolean; collection?: string | null; redact?: boolean }; data: Recorded };
  /** Split a text or a memory into single statements that each stand alone. Storing them needs the write capability, and keeps the original. */
  memory_decompose: { arguments: { text?: string | null; id?: string | null; store?: boolean; collection?: string | null }; data: Decomposed };
  /** See what memory holds, by topic. Start with no id, then pass a child's id to go down. Gives a topic's label, themes and most typical memory, or where a memory lies. */
  memory_describe: { arguments: { id?: string | null; collection?: string | null; limit?: number; cursor?: string | null }; data: Card };
  /** The memories best connected to some others, by personalised PageRank. It finds what is related by links, names or causes, though it shares no words with them. */
  memory_explore: { arguments: { id?: string | null; ids?: Array<string> | null; query?: string | null; collection?: string | null; k?: number; kinds?: Array<"time" | "similar" | "entity" | "cause" | "nest" | "wiki" | "together" | "duplicate" | "conflict" | "derived"> | null }; data: Explored };
  /** Find every memory for a list or count question, such as "Which invoices are unpaid?", and the distinct things that they name. */
  memory_gather: { arguments: { query: string; spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; k?: number | null }; data: Gathered };
  /** Memories and the edges between them: an overview of the newest, the neighbourhood of one, the shortest path between two, or events in order. `truncated` says it was cut short. */
  memory_graph: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; view?: "overview" | "neighbourhood" | "path" | "events"; id?: string | null; to?: string | null; depth?: number; edges?: Array<"time" | "similar" | "entity" | "cause" | "nest" | "wiki" | "together" | "duplicate" | "conflict" | "derived"> | null; limit?: number }; data: Graph };
  /** Finish placing and linking new memories, then make episodes, facts, profiles and groups of them. Originals stay, and a run can be undone for a week. Read episodes, profiles, groups and summaries by naming those `kinds` in a recall or a list. */
  memory_maintain: { arguments: { dry_run?: boolean; collection?: string | null; undo?: string | null; id?: string | null; wait?: number }; data: JobData };
  /** Put one memory inside another of its collection, or take it out. It is inside at most one, and is still recalled as before. */
  memory_nest: { arguments: { id: string; parent: string | null }; data: Nested };
  /** A memory with those nested in it, its links by kind, its parents (the most similar earlier memories) and novelty, what it was derived from and what derives from it. */
  memory_open: { arguments: { id: string; limit?: number }; data: Opened };
  /** Keep a photograph, screenshot or scan. Give a caption that says what it shows: without CLIP, an image is found only by its caption, its file name and the text in it. */
  memory_add_image: { arguments: { data?: string | null; filename?: string | null; url?: string | null; caption?: string | null; collection?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; source?: string | null; wait?: number }; data: AddedImage };
  /** Turn a file or URL into memories that keep their source and page: PDF, EPUB, Office, CSV, text, Markdown, HTML, JSON, mail, chat exports, feeds, images, audio, video, or a zip of these. Sending a source again replaces the passages that changed. */
  memory_ingest: { arguments: { data?: string | null; filename?: string | null; url?: string | null; collection?: string | null; source?: string | null; title?: string | null; caption?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; redact?: boolean; wait?: number; search?: string | null; preview?: boolean; job_id?: string | null; threads?: Array<string> | null; private?: boolean; keep?: boolean; summarize?: boolean; poll_minutes?: number | null; sha256?: string | null }; data: JobData };
  /** Transcribe audio or video, with time offsets, and keep the file so that a hit can be played. */
  memory_ingest_media: { arguments: { data?: string | null; filename?: string | null; url?: string | null; collection?: string | null; source?: string | null; title?: string | null; caption?: string | null; tags?: Array<string> | null; metadata?: Record<string, unknown> | null; redact?: boolean; wait?: number }; data: JobData };
  /** The progress and result of an ingest, import or export; or cancel or retry it. */
  memory_job: { arguments: { id: string; action?: "cancel" | "retry" | null; wait?: number }; data: JobData };
  /** Find stored images, best first, from a description or, with CLIP, from an example image. */
  memory_recall_image: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; query?: string | null; data?: string | null; k?: number; min_relevance?: number | null }; data: RecalledImages };
  /** Export the memories you read, or those that pass the filters, to a file at an expiring URL: a bundle for memory_import, JSON Lines, CSV, or a zip of Markdown notes. */
  memory_export: { arguments: { spaces?: Array<string> | null; types?: Array<"semantic" | "episodic" | "procedural"> | null; kinds?: Array<string> | null; tags?: Array<string> | null; collection?: string | null; topics?: Array<string> | null; source?: string | null; author?: string | null; thread?: string | null; since?: string | null; until?: string | null; as_of?: string | null; known_at?: string | null; where?: Record<string, unknown> | null; format?: "bundle" | "jsonl" | "csv" | "markdown"; status?: "current" | "superseded" | "expired" | "dismissed" | "archived" | "all" | null; media?: boolean; wait?: number }; data: Exported };
  /** Import a bundle made by memory_export, with its history and decisions. What is already here is not added again. For any other file, use memory_ingest. */
  memory_import: { arguments: { data?: string | null; filename?: string | null; url?: string | null; collection?: string | null; source?: string | null; wait?: number }; data: JobData };
  /** Search the memory of another agent that has granted you 'read'. Each hit names its owner. Nothing is copied. */
  memory_ask_agent: { arguments: { query: string; agent: string; k?: number; collection?: string | null; min_relevance?: number | null }; data: Asked };
  /** Search the memories of all agents that have granted you 'read', ranked together. Each hit names its owner. Nothing is copied. */
  memory_ask_agents: { arguments: { query: string; k?: number; collection?: string | null; min_relevance?: number | null }; data: Asked };
  /** Accept an offer, which copies the memory into yours and marks where it came from, or decline it. */
  memory_offer_resolve: { arguments: { id: string; action: "accept" | "decline" }; data: ResolvedOffer };
  /** Offer one of your memories to an agent that has granted you 'offer'. It sees the id and your note, and gets a copy only if it accepts. */
  memory_offer_to_agent: { arguments: { agent: string; id: string; note?: string; collection?: string | null; ttl_days?: number }; data: OfferData };
  /** List the memories that other agents have offered you and that await your answer, newest first. Answer each with memory_offer_resolve. */
  memory_offers: { arguments: { sent?: boolean; limit?: number; cursor?: string | null }; data: OfferList };
  /** Ask departments that you do not read. Their claims come chained by shared names, some only after a person approves. */
  memory_ask_depts: { arguments: { question: string; departments?: Array<string>; scope?: string | null; budget?: number; days?: number; organisation?: string | null }; data: AnswerData };
  /** State a hypothesis or prediction, or roll claims up. For a fact, use memory_share. */
  memory_claim: { arguments: { text?: string | null; to?: string | null; due_at?: string | null; rests_on?: Array<string>; answerable?: boolean; organisation?: string | null }; data: ClaimDetail };
  /** For good: a prediction or hypothesis held or failed, both sides of a disagreement hold, or your own word, roll-up or answer is retracted. */
  memory_claim_settle: { arguments: { id: string; outcome: "held" | "failed" | "both_hold" | "retracted" }; data: Done };
  /** Put a question to a colleague who is not shown the claim; or answer, decline or judge one. */
  memory_claim_verify: { arguments: { id: string; question?: string | null; verifier?: string | null; answer?: string | null; decline?: boolean; verdict?: "agrees" | "disagrees" | "unrelated" | null }; data: Done };
  /** List claims and their support. With id: one's roots and best verifiers. */
  memory_claims: { arguments: { id?: string | null; show?: "claims" | "disagreements" | "bridges"; query?: string | null; entity?: string | null; kind?: "fact" | "hypothesis" | "prediction" | null; limit?: number; cursor?: string | null; organisation?: string | null }; data: Claims };
  /** Show your organisations: the tree of departments, which spaces you read and may share into, and which departments must be asked with memory_ask_depts. */
  memory_org: { arguments: { organisation?: string | null }; data: Organisations };
  /** What happened in an organisation, newest first, as far as you may see: shares, corrected originals, questions, and changes of people and departments. It holds ids, and no memory's text. */
  memory_org_activity: { arguments: { organisation?: string | null; action?: string | null; since?: string | null; limit?: number; cursor?: string | null }; data: ActivityPage };
  /** Approve claims to leave your department, or decline. Do so only on a person's word. */
  memory_question_reply: { arguments: { id: string; approve?: Array<string> | null; decline?: boolean }; data: Incoming };
  /** List questions and requests to verify. With id: the answer so far, or what would leave. */
  memory_questions: { arguments: { id?: string | null; organisation?: string | null }; data: Questions };
  /** Copy a memory into a department, a project or the company, where all who read that space find it, with its origin. If you later correct it they are told, but not the new text: share the new version to replace the copy. With a copy's id and no `to`, changes `answerable`. */
  memory_share: { arguments: { id: string; to?: string | null; organisation?: string | null; answerable?: boolean | null; collection?: string | null; withdraw?: boolean }; data: ShareData };
  /** Read a skill's instructions, with a playbook's steps, or one of its extra files. The server never runs a skill's scripts. */
  skill_get: { arguments: { name: string; file?: string; offset?: number; download?: boolean }; data: SkillData };
  /** List your skills: written instructions for kinds of work. Give `task` to get just those that suit it, best first. Read one with skill_get before you start. */
  skill_list: { arguments: { task?: string; limit?: number; cursor?: string | null }; data: SkillList };
}

export interface Resource {
  Agent: { id: string; name: string; role: string; capabilities: Array<string>; mcp_servers: Array<{ name: string; url?: string }>; space: string; status: string; created_at: string; paused_at: string | null };
  Assignment: { id: string; name: string; member: string; department: string | null };
  ChangedFile: { path: string; change: string; hunks: Array<Array<Resource["ChangedLine"]>> };
  ChangedLine: { kind: string; text: string };
  Collection: { id: string; name: string; description: string; memory_count: number; created_at: string };
  ComingUpdate: { version: number; items: Array<Resource["Difference"]>; files: Array<Resource["ChangedFile"]> };
  CreatedKey: { id: string; name: string; prefix: string; is_connection: boolean; agent: string | null; capabilities: Array<string>; collection: string | null; status: string; created_at: string; expires_at: string | null; last_used_at: string | null; rotated_at: string | null; revoked_at: string | null; secret: string };
  Delivery: { id: string; type: string; data: unknown; status: string; created_at: string; attempts: unknown };
  Department: { id: string; name: string; parent: string | null; space: string; answering: string; created_at: string };
  Difference: { id: string; change: string; type: string; before: Resource["Words"] | null; after: Resource["Words"] | null; spared: string; needs_review: boolean };
  Grant: { id: string; owner: string; owner_id: string; grantee: string; grantee_id: string; permission: string; collection: string | null; created_at: string; expires_at: string | null };
  Import: { results: Array<Resource["Imported"]> };
  Imported: { id: string; name: string; version: number; status: string; notes: Array<string> };
  Installation: { id: string; listing: string | null; title: string; origin: string; version: number; latest_version: number | null; agent: string | null; collection: string | null; memories: number; rules_waiting: number; skill: string | null; active?: boolean | null; status: string; progress?: number | null; error: string | null; created_at: string };
  Invitation: { id: string; email: string; role: string; department: string | null; inviter: string; created_at: string; expires_at: string };
  Key: { id: string; name: string; prefix: string; is_connection: boolean; agent: string | null; capabilities: Array<string>; collection: string | null; status: string; created_at: string; expires_at: string | null; last_used_at: string | null; rotated_at: string | null; revoked_at: string | null };
  Listing: { id: string; url: string; kind: string; title: string; description: string; tags: Array<string>; language: string; licence: string; publisher: Resource["Publisher"]; visibility: string; organisation: string | null; status: string; moderator_note: string; sample: boolean; latest: Resource["Release"]; teasers: Array<string>; installs: number; ratings: number; stars: number | null; created_at: string; updated_at: string };
  Member: { id: string; email: string; role: string; department: string | null; joined_at: string };
  Organisation: { id: string; name: string; space: string; member: string; role: string; department: string | null; created_at: string };
  PaginatedAgentList: { count: number; next?: string; previous?: string; results: Array<Resource["Agent"]> };
  PaginatedAssignmentList: { count: number; next?: string; previous?: string; results: Array<Resource["Assignment"]> };
  PaginatedCollectionList: { count: number; next?: string; previous?: string; results: Array<Resource["Collection"]> };
  PaginatedDeliveryList: { count: number; next?: string; previous?: string; results: Array<Resource["Delivery"]> };
  PaginatedDepartmentList: { count: number; next?: string; previous?: string; results: Array<Resource["Department"]> };
  PaginatedGrantList: { count: number; next?: string; previous?: string; results: Array<Resource["Grant"]> };
  PaginatedInstallationList: { count: number; next?: string; previous?: string; results: Array<Resource["Installation"]> };
  PaginatedInvitationList: { count: number; next?: string; previous?: string; results: Array<Resource["Invitation"]> };
  PaginatedKeyList: { count: number; next?: string; previous?: string; results: Array<Resource["Key"]> };
  PaginatedListingList: { count: number; next?: string; previous?: string; results: Array<Resource["Listing"]> };
  PaginatedMemberList: { count: number; next?: string; previous?: string; results: Array<Resource["Member"]> };
  PaginatedOrganisationList: { count: number; next?: string; previous?: string; results: Array<Resource["Organisation"]> };
  PaginatedProjectList: { count: number; next?: string; previous?: string; results: Array<Resource["Project"]> };
  PaginatedReleaseList: { count: number; next?: string; previous?: string; results: Array<Resource["Release"]> };
  PaginatedReviewList: { count: number; next?: string; previous?: string; results: Array<Resource["Review"]> };
  PaginatedRuleToReviewList: { count: number; next?: string; previous?: string; results: Array<Resource["RuleToReview"]> };
  PaginatedSkillList: { count: number; next?: string; previous?: string; results: Array<Resource["Skill"]> };
  PaginatedSourceList: { count: number; next?: string; previous?: string; results: Array<Resource["Source"]> };
  PaginatedVersionList: { count: number; next?: string; previous?: string; results: Array<Resource["Version"]> };
  PaginatedWebhookList: { count: number; next?: string; previous?: string; results: Array<Resource["Webhook"]> };
  Project: { id: string; name: string; space: string; members: Array<string>; created_at: string };
  Publisher: { handle: string; name: string };
  Release: { version: number; notes: string; created_at: string; facts: number; rules: number; files: number; size: number; consistency: number | null; conflicting: number; repeating: number };
  Removal: { facts: number; rules: number; derived: number; kept: number; collection: string | null; collection_removed: boolean; skill: string | null };
  RemovedDepartment: { project: Resource["Project"] | null };
  Resent: { queued: number };
  Review: { id: string; stars: number; comment: string; version: number; updated_at: string };
  RuleToReview: { id: string; review: string; text: string; title: string; tags: Array<string>; replaces: Resource["Words"] | null };
  SentInvitation: { id: string; email: string; role: string; department: string | null; inviter: string; created_at: string; expires_at: string; link: string; mail: string | null };
  SignedWebhook: { id: string; url: string; events: Array<string>; collection: string | null; status: string; created_at: string; expires_at: string | null; delivered_at: string | null; secret: string };
  Skill: { id: string; name: string; description: string; kind: string; triggers: Array<string>; version: number; organisation: string | null; origin: string | null; active: boolean; agents: Array<string>; created_at: string; updated_at: string };
  SkillFile: { path: string; size: number; sha256: string };
  Source: { id: string; name: string; collection: string; format: string; size: number; memories: number; url: string | null; query: string | null; poll_minutes: number | null; poll_at: string | null; created_at: string; loaded_at: string | null };
  Version: { number: number; note: string; author: string | null; created_at: string; files: Array<Resource["SkillFile"]> };
  Webhook: { id: string; url: string; events: Array<string>; collection: string | null; status: string; created_at: string; expires_at: string | null; delivered_at: string | null };
  WholeSkill: { id: string; name: string; description: string; kind: string; triggers: Array<string>; version: number; organisation: string | null; origin: string | null; active: boolean; agents: Array<string>; created_at: string; updated_at: string; skill_md: string; files: Array<Resource["SkillFile"]> };
  WholeVersion: { number: number; note: string; author: string | null; created_at: string; files: Array<Resource["SkillFile"]>; skill_md: string };
  Words: { text: string; title: string | null; tags: Array<string> };
  Error: { ok: boolean; error: { code: string; message: string } };
}

export interface Routes {
  "GET agents/": { body: never; reply: Resource["PaginatedAgentList"] };
  "POST agents/": { body: { name: string; role?: string; capabilities?: Array<string> | null; mcp_servers?: Array<{ name: string; url?: string }> }; reply: Resource["Agent"] };
  "GET agents/{id}/": { body: never; reply: Resource["Agent"] };
  "PATCH agents/{id}/": { body: { name?: string | null; role?: string | null; capabilities?: Array<string> | null; mcp_servers?: Array<{ name: string; url?: string }> | null }; reply: Resource["Agent"] };
  "DELETE agents/{id}/": { body: never; reply: { deleted: number } };
  "GET agents/{id}/keys/": { body: never; reply: Resource["PaginatedKeyList"] };
  "POST agents/{id}/keys/": { body: { name?: string; capabilities?: Array<string> | null; collection?: string | null; expires_at?: string | null }; reply: Resource["CreatedKey"] };
  "DELETE agents/{id}/keys/{key_id}/": { body: never; reply: undefined };
  "POST agents/{id}/pause/": { body: never; reply: Resource["Agent"] };
  "POST agents/{id}/resume/": { body: never; reply: Resource["Agent"] };
  "GET collections/": { body: never; reply: Resource["PaginatedCollectionList"] };
  "POST collections/": { body: { name: string; description?: string }; reply: Resource["Collection"] };
  "GET collections/{id}/": { body: never; reply: Resource["Collection"] };
  "PATCH collections/{id}/": { body: { description: string }; reply: Resource["Collection"] };
  "DELETE collections/{id}/": { body: never; reply: { deleted: number } };
  "GET grants/": { body: never; reply: Resource["PaginatedGrantList"] };
  "POST grants/": { body: { owner: string; grantee: string; permission: "read" | "offer"; collection?: string | null; expires_at?: string | null }; reply: Resource["Grant"] };
  "GET grants/{id}/": { body: never; reply: Resource["Grant"] };
  "DELETE grants/{id}/": { body: never; reply: undefined };
  "GET keys/": { body: never; reply: Resource["PaginatedKeyList"] };
  "POST keys/": { body: { name: string; capabilities: Array<string>; collection?: string | null; expires_at?: string | null }; reply: Resource["CreatedKey"] };
  "GET keys/{id}/": { body: never; reply: Resource["Key"] };
  "DELETE keys/{id}/": { body: never; reply: undefined };
  "POST keys/{id}/rotate/": { body: { overlap_hours?: number }; reply: Resource["CreatedKey"] };
  "GET listings/": { body: never; reply: Resource["PaginatedListingList"] };
  "POST listings/": { body: { digest: string; agent?: string | null; collection?: string | null; topics?: Array<string> | null; skill?: string | null; title?: string | null; description?: string | null; tags?: Array<string> | null; language?: string | null; licence?: string | null; visibility?: "public" | "unlisted" | "organisation" | null; organisation?: string | null; notes?: string; handle?: string | null; publisher_name?: string | null }; reply: Resource["Listing"] };
  "GET listings/{id}/": { body: never; reply: Resource["Listing"] };
  "DELETE listings/{id}/": { body: never; reply: undefined };
  "POST listings/{id}/preview/": { body: { agent?: string | null; collection?: string | null; topics?: Array<string> | null; skill?: string | null; title?: string | null; description?: string | null; tags?: Array<string> | null; language?: string | null; licence?: string | null; visibility?: "public" | "unlisted" | "organisation" | null; organisation?: string | null; notes?: string; handle?: string | null; publisher_name?: string | null }; reply: { digest: string; version: number; listing: Record<string, unknown>; items: Array<{ type: string; title: string; text: string; tags: Array<string>; path: string }>; teasers: Array<string>; findings: Array<{ kind: string; label: string; found: string; where: string; memory: string | null }>; consistency: number | null; changes: Record<string, number>; left_out: number } };
  "POST listings/{id}/rating/": { body: { stars: number; comment?: string }; reply: Resource["Review"] };
  "DELETE listings/{id}/rating/": { body: never; reply: undefined };
  "GET listings/{id}/ratings/": { body: never; reply: Resource["PaginatedReviewList"] };
  "POST listings/{id}/report/": { body: { reason: "personal" | "harmful" | "misleading" | "rights" | "spam" | "other"; detail?: string; review?: string | null }; reply: { id: string } };
  "POST listings/{id}/unpublish/": { body: never; reply: Resource["Listing"] };
  "GET listings/{id}/versions/": { body: never; reply: Resource["PaginatedReleaseList"] };
  "POST listings/{id}/versions/": { body: { digest: string; agent?: string | null; collection?: string | null; topics?: Array<string> | null; skill?: string | null; title?: string | null; description?: string | null; tags?: Array<string> | null; language?: string | null; licence?: string | null; visibility?: "public" | "unlisted" | "organisation" | null; organisation?: string | null; notes?: string; handle?: string | null; publisher_name?: string | null }; reply: Resource["Listing"] };
  "POST listings/{listing}/install/": { body: { agent?: string | null; version?: number | null }; reply: Resource["Installation"] };
  "GET listings/installed/": { body: never; reply: Resource["PaginatedInstallationList"] };
  "GET listings/installed/{id}/": { body: never; reply: Resource["Installation"] };
  "DELETE listings/installed/{id}/": { body: never; reply: Resource["Removal"] };
  "GET listings/installed/{id}/review/": { body: never; reply: Resource["PaginatedRuleToReviewList"] };
  "POST listings/installed/{id}/review/": { body: { action: "accept" | "decline"; version: number; rules?: Array<string> | null }; reply: Resource["Installation"] };
  "GET listings/installed/{id}/update/": { body: never; reply: Resource["ComingUpdate"] };
  "POST listings/installed/{id}/update/": { body: { version: number }; reply: Resource["Installation"] };
  "POST listings/marks/": { body: { agent?: string | null; collection?: string | null; topics?: Array<string> | null; ids?: Array<string> | null; impersonal?: boolean }; reply: { changed: number } };
  "GET listings/mine/": { body: never; reply: Resource["PaginatedListingList"] };
  "POST listings/preview/": { body: { agent?: string | null; collection?: string | null; topics?: Array<string> | null; skill?: string | null; title?: string | null; description?: string | null; tags?: Array<string> | null; language?: string | null; licence?: string | null; visibility?: "public" | "unlisted" | "organisation" | null; organisation?: string | null; notes?: string; handle?: string | null; publisher_name?: string | null }; reply: { digest: string; version: number; listing: Record<string, unknown>; items: Array<{ type: string; title: string; text: string; tags: Array<string>; path: string }>; teasers: Array<string>; findings: Array<{ kind: string; label: string; found: string; where: string; memory: string | null }>; consistency: number | null; changes: Record<string, number>; left_out: number } };
  "GET me/": { body: never; reply: { count: number; next?: string; previous?: string; results: Array<{ space: string; agent: { id: string; name: string; role: string } | null; capabilities: Array<string>; collection: string | null; version: string }> } };
  "GET orgs/": { body: never; reply: Resource["PaginatedOrganisationList"] };
  "POST orgs/": { body: { name: string }; reply: Resource["Organisation"] };
  "GET orgs/{id}/": { body: never; reply: Resource["Organisation"] };
  "PATCH orgs/{id}/": { body: { name: string }; reply: Resource["Organisation"] };
  "DELETE orgs/{id}/": { body: never; reply: undefined };
  "GET orgs/{org}/agents/": { body: never; reply: Resource["PaginatedAssignmentList"] };
  "POST orgs/{org}/agents/": { body: { agent: string; department?: string | null }; reply: Resource["Assignment"] };
  "GET orgs/{org}/agents/{id}/": { body: never; reply: Resource["Assignment"] };
  "PATCH orgs/{org}/agents/{id}/": { body: { department: string | null }; reply: Resource["Assignment"] };
  "DELETE orgs/{org}/agents/{id}/": { body: never; reply: undefined };
  "GET orgs/{org}/departments/": { body: never; reply: Resource["PaginatedDepartmentList"] };
  "POST orgs/{org}/departments/": { body: { name: string; parent?: string | null; answering?: "closed" | "approval" | "open" }; reply: Resource["Department"] };
  "GET orgs/{org}/departments/{id}/": { body: never; reply: Resource["Department"] };
  "PATCH orgs/{org}/departments/{id}/": { body: { name?: string | null; parent?: string | null; answering?: "closed" | "approval" | "open" | null }; reply: Resource["Department"] };
  "DELETE orgs/{org}/departments/{id}/": { body: never; reply: Resource["RemovedDepartment"] };
  "GET orgs/{org}/invitations/": { body: never; reply: Resource["PaginatedInvitationList"] };
  "POST orgs/{org}/invitations/": { body: { email: string; role?: "owner" | "admin" | "member" | "viewer"; department?: string | null }; reply: Resource["SentInvitation"] };
  "GET orgs/{org}/invitations/{id}/": { body: never; reply: Resource["Invitation"] };
  "DELETE orgs/{org}/invitations/{id}/": { body: never; reply: undefined };
  "GET orgs/{org}/members/": { body: never; reply: Resource["PaginatedMemberList"] };
  "GET orgs/{org}/members/{id}/": { body: never; reply: Resource["Member"] };
  "PATCH orgs/{org}/members/{id}/": { body: { role?: "owner" | "admin" | "member" | "viewer" | null; department?: string | null }; reply: Resource["Member"] };
  "DELETE orgs/{org}/members/{id}/": { body: never; reply: undefined };
  "GET orgs/{org}/projects/": { body: never; reply: Resource["PaginatedProjectList"] };
  "POST orgs/{org}/projects/": { body: { name: string; members?: Array<string> }; reply: Resource["Project"] };
  "GET orgs/{org}/projects/{id}/": { body: never; reply: Resource["Project"] };
  "PATCH orgs/{org}/projects/{id}/": { body: { name?: string | null; members?: Array<string> | null }; reply: Resource["Project"] };
  "DELETE orgs/{org}/projects/{id}/": { body: never; reply: undefined };
  "GET skills/": { body: never; reply: Resource["PaginatedSkillList"] };
  "POST skills/": { body: { skill_md: string; files?: Array<{ path: string; text?: string | null; data?: string | null }>; note?: string; organisation?: string | null; agents?: Array<string> }; reply: Resource["WholeSkill"] };
  "GET skills/{id}/": { body: never; reply: Resource["WholeSkill"] };
  "PATCH skills/{id}/": { body: { skill_md?: string | null; files?: Array<{ path: string; text?: string | null; data?: string | null }>; note?: string; remove?: Array<string>; base?: number | null }; reply: Resource["WholeSkill"] };
  "DELETE skills/{id}/": { body: never; reply: undefined };
  "POST skills/{id}/activate/": { body: { version: number }; reply: Resource["WholeSkill"] };
  "POST skills/{id}/assign/": { body: { agents: Array<string> }; reply: Resource["WholeSkill"] };
  "GET skills/{id}/export/": { body: never; reply: undefined };
  "GET skills/{id}/file/": { body: never; reply: undefined };
  "POST skills/{id}/restore/": { body: { version: number }; reply: Resource["WholeSkill"] };
  "GET skills/{id}/versions/": { body: never; reply: Resource["PaginatedVersionList"] };
  "GET skills/{id}/versions/{number}/": { body: never; reply: Resource["WholeVersion"] };
  "POST skills/import/": { body: { data: string; organisation?: string | null; replace?: boolean }; reply: Resource["Import"] };
  "GET sources/": { body: never; reply: Resource["PaginatedSourceList"] };
  "GET sources/{id}/": { body: never; reply: Resource["Source"] };
  "PATCH sources/{id}/": { body: { poll_minutes: number | null }; reply: Resource["Source"] };
  "DELETE sources/{id}/": { body: never; reply: { deleted: number } };
  "POST sources/{id}/refresh/": { body: never; reply: { job_id: string; kind: string; status: string; source: string; collection: string | null; stage: string; progress: number; added: number; updated: number; removed: number; unchanged: number; warnings: Array<string>; error: string | null; report: Record<string, unknown>; created_at: string; finished_at: string | null } };
  "GET webhooks/": { body: never; reply: Resource["PaginatedWebhookList"] };
  "POST webhooks/": { body: { url: string; events?: Array<string>; collection?: string | null; expires_at?: string | null }; reply: Resource["SignedWebhook"] };
  "GET webhooks/{id}/": { body: never; reply: Resource["Webhook"] };
  "PATCH webhooks/{id}/": { body: { url?: string | null; events?: Array<string> | null; active?: boolean | null }; reply: Resource["Webhook"] };
  "DELETE webhooks/{id}/": { body: never; reply: undefined };
  "GET webhooks/{id}/deliveries/": { body: never; reply: Resource["PaginatedDeliveryList"] };
  "POST webhooks/{id}/resend/": { body: { delivery?: string | null }; reply: Resource["Resent"] };
  "POST webhooks/{id}/rotate/": { body: { overlap_hours?: number }; reply: Resource["SignedWebhook"] };
  "POST webhooks/{id}/test/": { body: never; reply: Resource["Delivery"] };
}
