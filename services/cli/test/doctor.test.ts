import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, makeCertificates } from '@floodgate/test-stack';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, TOKEN } from '../../server/test/harness.ts';
import { setupCli } from './run-cli.ts';

describe('floodgate doctor', () => {
  it('passes a sound setup, and changes nothing', async () => {
    const { run, folder, telegram } = await setupCli();
    const { code, stdout } = await run(['doctor']);
    expect(stdout).toContain('0 problems');
    expect(code).toBe(0);
    expect(existsSync(join(folder, 'data'))).toBe(false);
    expect(telegram.calls.map(({ method }) => method)).toEqual(['getMe', 'getWebhookInfo']);
  });

  it('reports every problem with its fix, and never the token', async () => {
    const { run, file } = await setupCli({ revokedTokens: [TOKEN, '2:SECRET'] });
    const { code, stdout, stderr } = await run(['doctor'], {
      FLOODGATE_DATA_DIR: file('a-file', ''),
      FLOODGATE_URL: `http://127.0.0.1:${await freePort()}`,
      FLOODGATE_API_KEY: 'key',
      FLOODGATE_ALERT_CHAT_ID: '7',
      FLOODGATE_ALERT_TOKEN: '2:SECRET',
    });
    expect(stdout).toMatch(/problem +server +Cannot reach.*\n +Fix: /);
    expect(stdout).toMatch(/problem +token +default: Telegram refuses.*\n +Fix: .*BotFather/);
    expect(stdout).toMatch(/problem +token +alert_token: Telegram refuses/);
    expect(stdout).toMatch(/problem +data_folder +Cannot write.*\n +Fix: /);
    expect(stdout + stderr).not.toContain('SECRET');
    expect(code).toBe(1);
  });

  it('asks a running server, and then needs no token', async () => {
    const { start, run, json } = await setupCli();
    const server = start(['serve']);
    await eventually(() => expect(server.seen.stdout).toContain('Floodgate is running'));
    await run(['bots', 'pause', 'default']);
    const { ok, findings } = await json(['doctor'], { TELEGRAM_BOT_TOKEN: '' });
    expect(ok).toBe(true);
    expect(findings).toContainEqual(expect.objectContaining({ check: 'token', status: 'ok' }));
    expect(findings.at(-1)).toMatchObject({ detail: 'default is paused' });
  });
});

describe('floodgate topics', () => {
  it('works beside the settings of a Redis with TLS', async () => {
    const { json } = await setupCli();
    const { ca, remove } = await makeCertificates();
    onTestFinished(remove);
    const { topics } = await json(['topics'], { REDIS_URL: 'rediss://cache', REDIS_SSL_CA: ca });
    expect(topics.length).toBeGreaterThan(5);
  });

  it('prints commands that carry the plan, with no broker', async () => {
    const { run, json, file, folder } = await setupCli();
    const env = { FLOODGATE_PREFIX: 'tg', FLOODGATE_PARTITIONS: '12' };
    const { topics, acls } = await json(['topics'], env);
    const { stdout } = await run(['topics', '--script', '--principal', "User:CN=O'Neil $x"], env);
    for (const tool of ['kafka-topics.sh', 'kafka-acls.sh']) {
      chmodSync(file(tool, '#!/bin/sh\nIFS="|"; echo "$*"'), 0o700);
    }
    const called = execFileSync('/bin/sh', [file('plan.sh', stdout), '--bootstrap-server', 'k:1'], {
      env: { PATH: folder },
    });
    const calls = String(called).trim().split('\n');
    expect(calls).toHaveLength(topics.length + acls.length);
    expect(calls.find((call) => call.includes('tg.bot.111111.bulk'))).toMatch(
      /^--bootstrap-server\|k:1\|--create.*--partitions\|12\|--replication-factor\|3.*retention.ms=-1.*min.insync.replicas=2/,
    );
    expect(calls.at(-1)).toContain("--allow-principal|User:CN=O'Neil $x|--group|tg.|");
    expect(stdout).not.toContain('SECRET');
  });
});
