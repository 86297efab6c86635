import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { encoderFor, type ToolCall } from './model-apis.js';

/** Ends the turn before its last step. Only a hook can make the client ask for the next. */
export const FINISH = 'finish';

/** A function runs while the client waits for the model, and then the next step is taken. */
export type Step = ToolCall | typeof FINISH | (() => unknown);

export class Turn {
  /** The body of each model request, in order: one for each tool call and one for the last word. */
  readonly requests: string[] = [];
  readonly prompt = `Do task ${randomUUID()}`;
  finished = false;

  constructor(readonly steps: Step[]) {}
}

/** Plays scripted turns to any client, and records what the client sends. */
export class MockModel {
  private readonly turns: Turn[] = [];
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error) => {
      this.failure = error;
      response.writeHead(400).end();
    });
  });
  /** What a step threw. */
  failure: unknown;
  /** Answers every request with an error. */
  isRefusing = false;

  /** On a unix socket, since that can be reached from another network namespace. */
  async listen(socket: string): Promise<void> {
    await once(this.server.listen(socket), 'listening');
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  /** Script a subagent's turn before its parent's, whose requests quote the subagent's prompt. */
  turn(...steps: Step[]): Turn {
    const turn = new Turn(steps);
    this.turns.push(turn);
    return turn;
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request);
    const encode = encoderFor(request.url ?? '');
    if (!encode) {
      response.writeHead(404).end();
      return;
    }
    const call = await this.nextCall(body);
    if (this.isRefusing) {
      response.writeHead(400).end();
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(encode(call, `call_${randomUUID().slice(0, 8)}`).join(''));
  }

  private async nextCall(body: string): Promise<ToolCall | undefined> {
    // A request with no tools is the client's own, such as one for a title.
    if (!JSON.parse(body).tools?.length) return undefined;
    const turn = this.turns.findLast(({ prompt }) => body.includes(prompt));
    if (!turn) return undefined;
    turn.requests.push(body);
    for (let step = turn.steps.shift(); step; step = turn.steps.shift()) {
      if (step === FINISH) return undefined;
      if (typeof step !== 'function') return step;
      await step();
    }
    turn.finished = true;
    return undefined;
  }
}
