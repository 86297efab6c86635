/** The MCP server on stdio, and the only file that knows the SDK. */
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { connectToDaemon } from '../shared/node/client.js';
import { VERSION } from '../shared/node/install.js';
import { SECOND } from '../shared/timing.js';
import { findHere } from './here.js';
import { failureOf, resultOf, type ToolResult } from './result.js';
import { INSTRUCTIONS, TOOLS } from './tools.js';

const ROOTS_TIMEOUT = 5 * SECOND;

/** Nothing but standard input keeps the process alive, so it ends when its client does. */
export async function serveMcp(): Promise<void> {
  const call = connectToDaemon();
  const server = new McpServer({ name: 'runi', version: VERSION }, { instructions: INSTRUCTIONS });

  async function listRoots(): Promise<string[]> {
    if (!server.server.getClientCapabilities()?.roots) return [];
    try {
      const { roots } = await server.server.listRoots(undefined, { timeout: ROOTS_TIMEOUT });
      return roots.map(({ uri }) => fileURLToPath(uri));
    } catch {
      // The tool then says that it is in no repository.
      return [];
    }
  }

  for (const tool of TOOLS) {
    const { name, title, description, input, hints } = tool;
    const annotations = { ...hints, destructiveHint: false, openWorldHint: false };
    const definition = { title, description, inputSchema: input, annotations };
    server.registerTool(name, definition, async (values, { _meta }): Promise<ToolResult> => {
      // One server can outlive a session or serve several, so each call finds its session anew.
      const sessionHint = typeof _meta?.sessionId === 'string' ? _meta.sessionId : undefined;
      try {
        // The agent starts the server, and on Windows a process can tell only its own parent.
        const here = await findHere(call, { pid: process.ppid, sessionHint }, listRoots);
        const answer = await tool.run(values, { call, here });
        return resultOf(answer, server.server.getClientVersion()?.name ?? '');
      } catch (error) {
        return failureOf(error);
      }
    });
  }

  await server.connect(new StdioServerTransport());
}
