export interface Options {
  /** A folder of scenarios, or one file, from the working directory. The default is `fencesim`. */
  path?: string | undefined;
  /** The seed of the search: a number, or any text such as a commit hash. */
  seed?: string | number | undefined;
  /** How many runs to make of each scenario. */
  runs?: number | undefined;
  /** Run the programs and commands that scenarios name. Set it only for files that you trust. */
  allowCommands?: boolean | undefined;
}

/**
 * Makes a test of each scenario, which passes only if `simrun gate` does. A failure's message is its story.
 *
 * @param test The `test` function of `node:test` or of vitest.
 */
export function testScenarios(
  test: (
    name: string,
    options: { timeout: number },
    body: (context: { signal?: AbortSignal }) => Promise<void>,
  ) => unknown,
  options?: Options,
): void;
