/** Sums vitest's JSON reports, and fails unless every test ran in exactly one of them, and passed. */
import { existsSync, readFileSync } from 'node:fs';

const MAX_MESSAGE_LENGTH = 2_000;

interface FileReport {
  name: string;
  status: string;
  message: string;
  assertionResults: { fullName: string; status: string; failureMessages: string[] }[];
}

function readReport(path: string): FileReport[] {
  if (existsSync(path)) return JSON.parse(readFileSync(path, 'utf8')).testResults;
  console.error(`${path} is missing: its install, build, linter or type check failed first.`);
  process.exitCode = 1;
  return [];
}

/** How each test ended, in the reports in which it ran. One run lists another's tests as skipped. */
function outcomesOf(files: FileReport[]): Map<string, string[]> {
  const outcomes = new Map<string, string[]>();
  for (const file of files) {
    for (const [index, { fullName, status }] of file.assertionResults.entries()) {
      const test = `${file.name}, test ${index + 1}: ${fullName}`;
      const ran = status === 'passed' || status === 'failed' ? [status] : [];
      outcomes.set(test, [...(outcomes.get(test) ?? []), ...ran]);
    }
    const hasFailedTest = file.assertionResults.some(({ status }) => status === 'failed');
    if (file.status === 'failed' && !hasFailedTest) outcomes.set(file.name, ['failed']);
  }
  return outcomes;
}

/** A CI system may keep only the end of a log, where the first run's failures no longer are. */
function printFailures(file: FileReport): void {
  if (file.message) console.error(`FAILED ${file.name}\n${file.message}`);
  for (const { fullName, failureMessages } of file.assertionResults) {
    for (const message of failureMessages) {
      console.error(`FAILED ${file.name}: ${fullName}\n${message.slice(0, MAX_MESSAGE_LENGTH)}`);
    }
  }
}

const files = process.argv.slice(2).flatMap(readReport);
for (const file of files) printFailures(file);

const counts = { passed: 0, failed: 0, skipped: 0 };
for (const [test, outcomes] of outcomesOf(files)) {
  if (outcomes.length !== 1) {
    console.error(`Ran ${outcomes.length} times: ${test}`);
    process.exitCode = 1;
  }
  if (outcomes.length === 0) counts.skipped++;
  else if (outcomes.includes('failed')) counts.failed++;
  else counts.passed++;
}

const { passed, failed, skipped } = counts;
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
if (failed > 0) process.exitCode = 1;
