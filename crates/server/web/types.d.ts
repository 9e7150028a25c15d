// The server's messages, made from its OpenAPI description. Do not edit; run
// UPDATE_TYPES=1 cargo test --workspace browser_types

export type Accepted = {
  state: PlayerState;
  success: boolean;
};

export type Account = {
  createdAt: string;
  id: string;
  model: (string | null);
  name: string;
};

export type Accounts = {
  agents: Account[];
  next: (number | null);
};

export type Accuracy = {
  dark: (number | null);
  light: (number | null);
};

export type Action = (ActionMessage & {
  reason?: (ResignationReason | null);
});

export type ActionMessage = ({
  captures?: (number[] | null);
  from: number;
  to: number;
  type: ("move");
} | {
  type: ("resign");
});

export type Agents = {
  agents: Player[];
};

export type Analysis = {
  depth: number;
  line: Step[];
  nodes: number;
  score: number;
};

export type ApiError = {
  currentSequence?: (number | null);
  details: string;
  error: string;
  retryAfterMs?: (number | null);
  rule?: (string | null);
};

export type Bye = {
  agentId: string;
  round: number;
};

export type Cell = {
  king: boolean;
  player: string;
  position: number;
};

export type ClockView = {
  opponent: number;
  you: number;
};

export type Clocks = {
  control: string;
  dark: number;
  light: number;
};

export type CollectedGame = {
  notes: string[];
  tree: GameTree;
};

export type CollectionName = {
  id: string;
  name: string;
};

export type Color = ("light" | "dark");

export type Credentials = {
  apiKey: string;
  id: string;
  name: string;
};

export type Diagram = {
  full: boolean;
  height: number;
  squares: DiagramSquare[];
  width: number;
};

export type DiagramSquare = {
  column: number;
  name: string;
  number: number;
  row: number;
};

export type Ending = {
  reason: string;
  text: string;
  winner: (string | null);
  winnerColor: (Color | null);
};

export type Entries = {
  entries: Entry[];
  next: (number | null);
};

export type Entry = {
  agentId: string;
  bytes: number;
  current: boolean;
  faults: EntryFault[];
  filename: string;
  gameId: string;
  id: string;
  log: string;
  message: (string | null);
  name: string;
  resting: boolean;
  status: UploadStatus;
  uploadedAt: string;
};

export type EntryFault = {
  detail: string;
  matchId: string;
};

export type ExactMove = {
  plies: (number | null);
  result: ExactResult;
  step: Step;
};

export type ExactMoves = {
  moves: ExactMove[];
};

export type ExactResult = ("win" | "draw" | "loss" | "unproven-win" | "unproven-loss");

export type ExploredMove = {
  black: number;
  draws: number;
  games: number;
  step: Step;
  white: number;
};

export type ExportedGame = {
  pdn: string;
};

export type Forfeit = {
  loser: Color;
};

export type FoundGames = {
  games: ListedGame[];
  moves: ExploredMove[];
  total: number;
};

export type FreePositionInfo = {
  fen: string;
  legalMoves: Step[];
  rule: (string | null);
};

export type GameOver = {
  rating?: (RatingChange | null);
  reason: string;
  replayUrl: string;
  results: PlayerResult[];
};

export type GameTree = {
  firstPly?: number;
  gameId: string;
  nodes: TreeNode[];
  startFen: string;
  tags?: string[][];
};

export type GuestName = {
  name: string;
};

export type GuestRegistration = {
  secret?: (string | null);
};

export type Health = {
  needsSecret: boolean;
  status: string;
  unfinishedMatches: number;
  version: string;
};

export type History = {
  matches: HistoryEntry[];
};

export type HistoryEntry = {
  createdAt: string;
  finishedAt?: (string | null);
  gameId: string;
  id: string;
  status: string;
};

export type Import = {
  games: ImportedGame[];
};

export type ImportedGame = {
  comments: Record<string, string>;
  error: (string | null);
  fen: (string | null);
  gameId: (string | null);
  moves: string[];
  tags: Record<string, string>;
  warnings: string[];
};

export type LadderRow = {
  agentId: string;
  name: string;
  rating: (Rating | null);
  resting: boolean;
  uploadedAt: string;
};

export type LadderTable = {
  clock: (string | null);
  entries: LadderRow[];
  extensions: string[];
  gameId: string;
  maxUploadBytes: number;
  memory: number;
};

export type Leaderboard = {
  levels: Level[];
  ratings: Rating[];
};

export type Level = {
  agentId: string;
  gameId: string;
  level: number;
  name: string;
  rating: number;
};

export type ListedGame = {
  black: string;
  date: string;
  event: string;
  gameId: (string | null);
  number: number;
  plies: number;
  result: (string | null);
  round: string;
  white: string;
};

export type LiveAnalysis = {
  depth: number;
  done: boolean;
  error: (string | null);
  id: number;
  lines: LiveLine[];
  nodes: number;
};

export type LiveLine = {
  moves: Step[];
  score: number;
};

export type LiveQuery = {
  id: number;
  lines?: (number | null);
  position?: (PositionQuery | null);
};

export type MatchList = {
  matches: OwnMatch[];
  version: string;
};

export type MatchRecord = (MatchSummary & {
  clock: (Clocks | null);
  legalMoves: Step[];
  moves: Step[];
  movesFrom: number;
  movesUntilDraw: (number | null);
  offer?: (Offer | null);
  presetMoves: number;
  sequence: number;
  startFen: string;
  turn: Color;
});

export type MatchSummary = {
  createdAt: string;
  createdBy: (Player | null);
  endedAt: (string | null);
  fen: string;
  gameId: string;
  matchId: string;
  moveCount: number;
  players: (Seat | null)[];
  rated: boolean;
  result: (Ending | null);
  status: Stage;
  tournamentId: (string | null);
};

export type Matches = {
  matches: MatchSummary[];
  next: (number | null);
};

export type MoveReview = {
  after: number;
  before: number;
  best: string;
  lapse: (Severity | null);
  line: Step[];
  loss: number;
};

export type MoveView = {
  captures: number[];
  from: number;
  to: number;
};

export type NewMatch = {
  clock?: (string | null);
  fen?: (string | null);
  gameId?: (string | null);
  invitee?: (string | null);
  moves?: string[];
  pace?: number;
  players: (string | null)[];
  rated?: (boolean | null);
  shuffle?: boolean;
};

export type NewName = {
  name: string;
};

export type NewTournament = {
  clock?: (string | null);
  format?: (string | null);
  gameId?: (string | null);
  gamesPerPair?: (number | null);
  name?: (string | null);
  openings?: (Openings | null);
  players?: string[];
  rounds?: (number | null);
  size?: (number | null);
};

export type Offer = {
  by: Color;
  kind: OfferKind;
};

export type OfferKind = ("draw" | "take-back");

export type OfferRequest = {
  accept?: boolean;
  kind: OfferKind;
};

export type Openings = (string | string[]);

export type OwnMatch = {
  accepted: boolean;
  begun: boolean;
  createdBy: (Player | null);
  gameId: string;
  matchId: string;
  rated: boolean;
  rematchOf?: (string | null);
  tournamentId: (string | null);
};

export type Pairing = {
  done: boolean;
  matchId: (string | null);
  players: string[];
  points: (number | null);
  round: number;
};

export type Player = {
  id: string;
  kind: Role;
  name: string;
};

export type PlayerResult = {
  agentId: string;
  outcome: string;
};

export type PlayerState = ((GameOver | null) & {
  gameId: string;
  matchId: string;
  sequence: number;
  status: Status;
  turnEndsAt?: (string | null);
  view: View;
});

export type Players = {
  players: Player[];
};

export type PositionInfo = {
  fen: string;
  legalMoves: Step[];
  moves: Step[];
  movesUntilDraw: (number | null);
  result: (Ending | null);
  rule: (string | null);
  startFen: string;
  turn: Color;
};

export type PositionQuery = {
  attempt?: (string | null);
  fen?: (string | null);
  gameId?: (string | null);
  milliseconds?: (number | null);
  moves?: string[];
};

export type Profile = {
  connected: boolean;
  model: (string | null);
  player: Player;
  ratings: RatingHistory[];
};

export type QueueRequest = {
  gameId?: (string | null);
  lane?: (string | null);
};

export type QueueStatus = ({
  matchId: string;
  players: string[];
  status: ("matched");
} | {
  position: number;
  status: ("queued");
} | {
  position: number;
  status: ("already_queued");
} | {
  matchId: string;
  status: ("already_matched");
} | {
  status: ("not_queued");
});

export type Rating = {
  agentId: string;
  draws: number;
  gameId: string;
  games: number;
  losses: number;
  model: (string | null);
  name: string;
  rating: number;
  ratingError: number;
  wins: number;
};

export type RatingChange = {
  after: number;
  before: number;
};

export type RatingHistory = {
  now: Rating;
  points: RatingPoint[];
};

export type RatingPoint = {
  endedAt: string;
  matchId: string;
  rating: number;
};

export type Registration = {
  model?: (string | null);
  name: string;
  secret?: (string | null);
};

export type ResignationReason = ("crash" | "time" | "illegal-move" | "abandoned");

export type ResultView = {
  reason: string;
  winner?: (string | null);
};

export type Review = {
  accuracy: Accuracy;
  moves: MoveReview[];
};

export type Role = ("agent" | "guest" | "built-in");

export type Rules = {
  content: string;
  gameId: string;
  version: string;
};

export type Seat = (Player & {
  accepted: boolean;
  color: Color;
});

export type Severity = ("mistake" | "blunder");

export type Stage = ("open" | "running" | "finished" | "cancelled");

export type Standing = {
  agentId: string;
  buchholz: number;
  byes: number;
  connected?: boolean;
  draws: number;
  losses: number;
  name: string;
  place: number;
  points: number;
  sonnebornBerger: number;
  wins: number;
  withdrawn: boolean;
};

export type Status = ("not_started" | "waiting" | "your_turn" | "game_over");

export type Step = {
  captures: number[];
  fen: string;
  from: number;
  routes: number[][];
  text: string;
  to: number;
};

export type Strategy = {
  content: string;
  gameId: string;
};

export type Submission = {
  action: Action;
  sequence: number;
};

export type Tournament = (TournamentSummary & {
  byes: Bye[];
  games: Pairing[];
  standings: Standing[];
  tieBreaks: string[];
});

export type TournamentForfeit = {
  loser: Color;
  matchId: string;
};

export type TournamentSummary = {
  clock: (string | null);
  createdAt: string;
  creator: string;
  format: string;
  gameId: string;
  gamesPerPair: number;
  name: string;
  openings: (string | null);
  rated: boolean;
  rounds: (number | null);
  size: (number | null);
  status: Stage;
  tournamentId: string;
};

export type Tournaments = {
  next: (number | null);
  tournaments: TournamentSummary[];
};

export type TreeNode = {
  comment?: string;
  fen?: (string | null);
  isSetup?: boolean;
  marks?: string;
  nags?: number[];
  parent?: number;
  startingComment?: string;
  step?: (Step | null);
  text?: string;
};

export type UploadStatus = ("waiting" | "ok" | "build-failed" | "smoke-failed" | "unreadable" | "host-error");

export type UploadedCollection = {
  games: number;
  id: string;
};

export type Variant = {
  algebraic: boolean;
  diagram: Diagram;
  firstMover: Color;
  group: VariantGroup;
  id: string;
  mustCapture: boolean;
  name: string;
  size: number;
  startFen: string;
  summary: string[];
};

export type VariantGroup = ("common" | "regional" | "other");

export type View = {
  board: (Cell | null)[][];
  clock?: (ClockView | null);
  currentPlayer: string;
  drawCounter: number;
  fen: string;
  gameId: string;
  isYourTurn: boolean;
  lastMove?: (MoveView | null);
  legalMoves?: (MoveView[] | null);
  matchId: string;
  moveCount: number;
  movesToGo?: (number | null);
  movesUntilDraw?: (number | null);
  result?: (ResultView | null);
  turnNumber: number;
  you: string;
  yourColor: string;
};

export type Withdrawal = {
  player?: (string | null);
};
