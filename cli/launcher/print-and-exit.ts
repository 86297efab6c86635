/** Prints the output, or nothing if there is none to be had, and ends the process with 0. */
export async function printAndExit(answering: Promise<string>): Promise<void> {
  const output = await answering.catch((): string => '');
  if (output === '') process.exit(0);
  process.stdout.on('error', (): void => {});
  process.stdout.write(output, (): void => process.exit(0));
}
