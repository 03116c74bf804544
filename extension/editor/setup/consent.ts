// The questions that come before a download.
import * as vscode from 'vscode';
import { formatBytes } from '../../install/catalog';
import { Describe, type DownloadFacts, ListLocalModels, type ModelSpec } from '../../protocol/messages';
import { askUntilAnswered } from '../notifications';
import type { Session } from '../session';
import { drawbacksOf } from './pickers';

/** In the editor's global state: the sources that the user answered "Not Now" for. */
const DECLINED = 'declinedDownloads';

export function isDeclined({ context }: Session, models: readonly ModelSpec[]): boolean {
  return models.every(({ source }) => context.globalState.get<string[]>(DECLINED, []).includes(source));
}

async function noteAnswer({ context }: Session, models: readonly ModelSpec[], answer?: string): Promise<void> {
  const sources = models.map(({ source }) => source);
  const others = context.globalState.get<string[]>(DECLINED, []).filter((source) => !sources.includes(source));
  await context.globalState.update(DECLINED, answer === 'Not Now' ? [...others, ...sources] : others);
}

function question(facts: readonly DownloadFacts[], isOffer: boolean): string {
  const bytes = facts.reduce((sum, fact) => sum + fact.bytes, 0);
  const licences = new Set(facts.map(({ licence }) => licence ?? 'not stated; see the model card'));
  const names = facts
    .map(({ source }) => source)
    .reverse()
    .join(' and ');
  const lead = isOffer ? 'A better model suits this machine. Foredraft can' : 'Foredraft needs to';
  return `${lead} download ${names} from Hugging Face: ${formatBytes(bytes)}, licence ${[...licences].join(', ')}. After that it runs on this machine alone.`;
}

/** The question comes back with typing for as long as it `isOpen`. An offer, which has none, is made once. */
export async function mayDownload(session: Session, models: ModelSpec[], isOpen?: () => boolean): Promise<boolean> {
  const facts = await session.withDaemon((connection) => connection.request(Describe, { models }));
  if (facts.length === 0) return true;
  const asked = [question(facts, !isOpen), 'Download', 'Choose Model', 'Not Now'] as const;
  const answer = await (isOpen ? askUntilAnswered(isOpen, ...asked) : vscode.window.showInformationMessage(...asked));
  await noteAnswer(session, models, answer);
  if (answer === 'Choose Model') void vscode.commands.executeCommand('foredraft.chooseModel');
  return answer === 'Download';
}

/** Offers the best model that is on this machine already, in the place of `models`. Gives what the user wants. */
export async function offerLocalModel(
  session: Session,
  models: readonly ModelSpec[],
  isOpen: () => boolean,
): Promise<{ source: string } | 'download' | 'nothing'> {
  const {
    models: [best],
  } = await session.withDaemon((connection) => connection.request(ListLocalModels, session.settings.options));
  if (!best) return 'download';
  const use = `Use ${best.name}`;
  const offer = [`Foredraft can use ${best.name} from ${best.owner}, with no download.`, ...drawbacksOf(best)].join(
    ' ',
  );
  const answer = await askUntilAnswered(isOpen, offer, use, 'Download Another', 'Not Now');
  await noteAnswer(session, models, answer);
  return answer === use ? best : answer === 'Download Another' ? 'download' : 'nothing';
}
