import { expect, it, onTestFinished } from 'vitest';
import { parseInviteLink } from '../shared/invite-link.js';
import { AUTH } from './support/forecast.js';
import { useLocalWorld } from './support/in-process.js';
import { full, holder } from './support/relay/frames.js';
import { WireDaemon } from './support/relay/wire-daemon.js';

it('lists all 15 conflicts among 30 sessions that hold one file', async () => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const { machine, repo } = await local.worker('ana', await relay.invite('ana'));
  const repository = (await machine.status(repo)).repository.id;
  const [baseCommit, baseBlob] = repo.git('rev-parse', 'HEAD', `HEAD:${AUTH}`).split('\n');
  const sessions = Array.from({ length: 30 }, (_, index) => {
    const id = `s${String(index).padStart(2, '0')}`;
    const patch = holder(id, [AUTH], { repository, baseCommit, checkout: id, branch: id });
    const [line, hash] = [Math.floor(index / 2) * 4, String(index).padStart(12, '0')];
    const change = { kind: 'modified', baseBlob, digest: hash, hunks: [[line, line + 1, 1, hash]] };
    return { ...patch, files: [{ ...patch.files[0], change }] };
  });
  const { token } = await WireDaemon.join(
    relay.url,
    parseInviteLink(await relay.invite('bo')).code,
  );
  const bo = await WireDaemon.signIn(relay.url, token, full(...sessions));
  onTestFinished(() => bo.socket.terminate());

  const conflicts = async () =>
    (await machine.status(repo)).overlaps
      .filter(({ kind }) => kind === 'conflict')
      .map((one) => one.sessions);
  const ids = sessions.map(({ info }) => info.id);
  await expect
    .poll(conflicts)
    .toEqual(Array.from({ length: 15 }, (_, pair) => ids.slice(2 * pair, 2 * pair + 2)));
});
