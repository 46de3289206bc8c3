// The parts of Gamewarden's answers that these tests read.

export interface Named {
  id: string;
  name: string;
}

export interface Gauge {
  value: number | "unknown";
  max: number | "unknown";
}

export interface Sheet extends Named {
  hp: Gauge;
  ac: number | "unknown";
  attacks: (Named & { toHit?: string; damage?: string; save?: string })[];
  nextCursor?: string;
}

export interface Found {
  total: number;
  actors: Named[];
  journals: (Named & { page?: string; snippet?: string })[];
  nextCursor?: string;
}

export interface Scene extends Named {
  tokens: (Named & { actorId?: string; hidden?: boolean; hp?: Gauge })[];
}

export interface Journal {
  pageCount: number;
  pages: (Named & { markdown: string })[];
  nextCursor?: string;
}

export interface Job {
  id: string;
  state: string;
  progress: string;
  currentStep?: { id: string; state: string };
}

export interface JobDetail {
  job: Job;
  steps: { result?: { total?: number } }[];
}
