/** The MCP server on stdio, and the only file that knows the SDK. */
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { connectToDaemon } from '../shared/node/client.js';
import { VERSION } from '../shared/node/install.js';
import { SECOND } from '../shared/timing.js';
import { answerCall, inputOf } from './answer.js';
import type { Tool } from './tool.js';
import { INSTRUCTIONS, TOOLS } from './tools.js';

const ROOTS_TIMEOUT = 5 * SECOND;

/** A model reads this in every session, and the SDK's own listing adds fields that say nothing. */
function listed(tool: Tool): object {
  const { name, title, description, hints, changesFiles = false } = tool;
  const {
    $schema: _dialect,
    additionalProperties: _others,
    ...inputSchema
  } = z.toJSONSchema(inputOf(tool), { io: 'input' });
  const annotations = { ...hints, destructiveHint: changesFiles, openWorldHint: false };
  return { name, title, description, inputSchema, annotations };
}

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
    server.registerTool(tool.name, { inputSchema: inputOf(tool) }, (values, { _meta }) => {
      const client = server.server.getClientVersion()?.name ?? '';
      return answerCall(tool, values, _meta, { call, client, listRoots });
    });
  }
  server.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map(listed) }));

  await server.connect(new StdioServerTransport());
}
