import {
  dropsASide,
  type Finding,
  failsCheck,
  namesIn,
  type Side,
  turned,
} from '../../shared/finding.js';
import { causeOf, isFault, nameOf } from '../../shared/finding-words.js';
import { LIMITS } from '../../shared/limits.js';
import { editsOf } from '../../shared/lines/hunks.js';
import type { Params } from '../../shared/local-api.js';
import { compareKinds } from '../../shared/overlap-kinds.js';
import type { ShownPath } from '../../shared/paths.js';
import type { SyncPreview } from '../../shared/syncs.js';
import { inert, quoted } from '../../shared/text.js';
import type { Why, WhyOther } from '../../shared/why.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { evidenceOf } from '../engine/other-side.js';
import { previewSync, syncCommandFor } from '../engine/sync-preview.js';
import { refresh } from '../engine/upkeep.js';
import type { Forecast } from '../model/findings/find.js';
import { hiddenFindings, problemsOfHidden } from '../model/findings/hidden.js';
import { liveHoldings, pathsOf, present, readerIn } from '../model/findings/present.js';
import { sideOf } from '../model/findings/sides.js';
import type { Door } from '../privacy/reader-door.js';
import { readDiff } from '../work/read-diff.js';
import { mutesOn } from './mutes.js';
import { fileIn } from './patterns.js';
import { callerOf, gapsIn, type Here, inWorktree } from './scopes.js';

const NOT_YET_CHANGED = 'You have not changed this file. If you do, keep clear of their lines.';

interface Question extends Here {
  path: ShownPath;
  forecast: Forecast;
  door: Door;
  cached: boolean | undefined;
}

/** With a finding, its second side. */
interface Other {
  side: Side;
  finding?: Finding;
}

/** `self` is the calling session, which in a shared checkout is the first side. */
function othersOn({ tree, path, forecast }: Omit<Question, 'door'>, self?: string): Other[] {
  const isSelf = ({ holdings }: Side): boolean =>
    holdings.some(
      ({ entry }) => tree.workspace.isHere(entry.machine) && entry.info.session === self,
    );
  const isCallerSecond = ({ sides: [first, second] }: Finding): boolean =>
    isSelf(second) && !isSelf(first) && second.checkout === tree.id;
  const found = forecast.findings
    .filter((finding) => namesIn(finding).includes(path))
    .map((finding) => (isCallerSecond(finding) ? turned(finding) : finding))
    .sort((a, b) => compareKinds(a.kind, b.kind))
    .map((finding) => ({ side: finding.sides[1], finding }));
  if (tree.worktree.work?.files.has(path)) return found;
  const unmet = forecast.pieces.flatMap((piece) => {
    const file = piece.work.files.get(path);
    const isListed = found.some(({ side }) => side.work === piece.key);
    if (!file || isListed || piece.isCopy || forecast.hasLanded(piece.key, path)) return [];
    return [{ side: sideOf(piece, file, undefined) }];
  });
  return [...found, ...unmet];
}

/** A sync that would stop changes nothing, so the one to run then leaves the conflicts in the files. */
function commandAfter({ command, conflicts, hidden, untracked }: SyncPreview): string | undefined {
  if (untracked !== undefined) return undefined;
  return conflicts.length > 0 || hidden ? `${command} --edit` : command;
}

async function describe(engine: Engine, question: Question, other: Other): Promise<WhyOther[]> {
  const { tree, door, forecast, cached } = question;
  const { side, finding } = other;
  const path = door.show(side.path);
  const reader = readerIn(engine.view(), tree, door);
  const shown = finding && present(finding, reader, { hasSeenIt: true });
  if (!path || side.file.hidden || (finding && !shown)) return [];
  const { source, member, branch } = side;

  const evidence = await evidenceOf(engine, { tree, side, path, cached });
  const [holding] = liveHoldings(side);
  const { id: session, agent, prompt } = holding?.entry.info ?? {};
  const own = (side.holdings.length > 0 && member === tree.workspace.identity.member) || undefined;
  const task = prompt && inert(prompt);
  const about = { member, branch, source, session, agent, own, task, ...evidence };
  if (!finding || !shown) {
    const lines = editsOf(side.file.change?.hunks ?? []).map((edit) => edit.lines);
    return [{ ...about, kind: null, lines, advice: NOT_YET_CHANGED }];
  }
  const { id, kind, reason, symbol, otherLines: lines, accepted, advice } = shown;
  const cause =
    kind === 'breaks' || isFault(shown) || dropsASide(shown)
      ? causeOf(shown, ['you', nameOf(side, quoted)], quoted)
      : undefined;
  const otherPath = path === question.path ? undefined : path;
  const forPerson = present(finding, reader, { hasSeenIt: true, isPerson: true })?.advice;
  const sync = await previewSync(engine, tree, forecast, finding);
  const possible = syncCommandFor(tree, finding);
  const advised = possible && advice.includes(possible) ? possible : undefined;
  const standing = {
    accepted,
    failsCheck: failsCheck(shown) || undefined,
    mutedBy: shown.muted && mutesOn(reader.mutes, shown.path, side),
    adviceForPerson: forPerson === advice ? undefined : forPerson,
    output: finding.output,
    sync,
    command: sync ? commandAfter(sync) : advised,
  };
  return [
    { ...about, id, kind, reason, symbol, cause, path: otherPath, lines, ...standing, advice },
  ];
}

export async function why(engine: Engine, params: Params<'why'>): Promise<Why> {
  const here = await inWorktree(engine, params);
  const { tree, workspace } = here;
  const path = await fileIn({ ...here, fromRoot: params.fromRoot }, params.path);
  const caller = await callerOf(engine, params.caller, tree);
  if (!params.cached) await refresh(engine, here);
  const forecast = await engine.forecaster.settledFindings(tree, {}, params);
  const asked = { ...here, path, forecast, cached: params.cached };
  const isAsked = ({ finding }: Other): number =>
    Number(finding !== undefined && finding.id === params.finding);
  const all = othersOn(asked, caller?.id).sort((a, b) => isAsked(b) - isAsked(a));
  const listed = all.slice(0, LIMITS.othersExplained);
  const names = listed.flatMap(({ side, finding }) => (finding ? pathsOf(finding) : [side.path]));
  const question = { ...asked, door: await doorOf(tree, names) };
  const others = await Promise.all(listed.map((other) => describe(engine, question, other)));
  const { readers, work } = tree.worktree;
  const change = work?.files.get(path)?.change;
  const lines = all.flatMap(
    ({ finding }) => (finding?.sides[0].path === path && finding.sides[0].lines) || [],
  );
  // The file may have had an ignored name.
  const hidden = hiddenFindings(
    all.flatMap(({ finding }) => finding ?? []),
    tree,
    question.door,
  );
  const own = change && (await readDiff(readers, { path, change }, lines));
  return {
    path,
    diff: own?.diff ?? null,
    cut: own?.cut || undefined,
    others: others.flat(),
    more: all.length - listed.length || undefined,
    relay: workspace.relayState,
    problems: [
      ...problemsOfHidden(hidden, engine.view().acceptedAt(tree.root)),
      ...(await problemsOf(tree, [...gapsIn(engine, here), ...forecast.gaps])),
    ],
  };
}
