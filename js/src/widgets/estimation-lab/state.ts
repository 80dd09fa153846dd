import type { Shape } from "../../teaching/panel";

/** An iteration's parameters, and the E-step under them. */
export interface Frame {
  value: number;
  separation: number;
  items: Shape[];
  /** By item, answer, class and node. */
  counts: number[][][][];
  /** By made-up person and node. */
  weights: number[][];
}

export interface Run {
  count: number;
  /** Those of the `count` nodes that fall inside the charts. */
  nodes: number[];
  frames: Frame[];
  settled: boolean;
  loss: number;
  slopeError: number;
  /** By item, where these nodes lead in the end. */
  slopes: number[];
}

export interface Question {
  name: string | number;
  text: string;
  labels: string[];
  exact: Shape;
}

export interface Lesson {
  items: Question[];
  itemCount: number;
  classes: string[];
  priors: boolean;
  domain: [number, number];
  people: { labels: string[]; outcomes: number[] };
  runs: Run[];
}

export interface State {
  nodes: number;
  step: number;
  item: string | number | null;
  _lesson: Lesson | null;
}

/** One half-step of one run, for one item. */
export interface Moment {
  lesson: Lesson;
  run: Run;
  step: number;
  lastStep: number;
  /** The frames whose curves and whose counts are on show. */
  shown: Frame;
  counted: Frame;
  place: number;
  question: Question;
}

/** Undefined while Python is still making what the settings ask for. */
export function momentOf({ _lesson: lesson, nodes, step: asked, item }: State): Moment | undefined {
  const run = lesson?.runs.find(({ count }) => count === nodes);
  if (!lesson || !run) return;
  const lastStep = 2 * (run.frames.length - 1);
  const step = Math.min(asked, lastStep);
  const place = item === null ? 0 : lesson.items.findIndex(({ name }) => name === item);
  const [shown, counted] = [run.frames[step >> 1], run.frames[Math.max(step - 1, 0) >> 1]];
  const question = lesson.items[place];
  if (!shown || !counted || !question) return;
  return { lesson, run, step, lastStep, shown, counted, place, question };
}
